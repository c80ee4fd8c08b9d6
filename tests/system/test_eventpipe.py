"""What the diagnostics socket adds, for apps with LTTng and for those without."""

import pytest
from harness.app import assert_exact
from harness.daemon import Daemon
from harness.diagnostics import (
    BY_TYPE,
    OPTED_IN,
    PORTS,
    STOCK,
    WORK_ITEMS,
    DiagnosedApp,
    attach,
    needs_net6,
    runtime_major,
)
from harness.machine import ALICE, BOB, DOTNET
from harness.waiting import eventually, eventually_passes

pytestmark = [pytest.mark.every_runtime, needs_net6]

SOURCES = {"both": (OPTED_IN, {}), "eventpipe": (STOCK, PORTS)}


def by_type(scrape):
    return {name: count for name, count in scrape.by("error_type", BY_TYPE).items() if count}


@pytest.fixture(params=SOURCES)
def app(machine, daemon, request):
    command, env = SOURCES[request.param]
    return DiagnosedApp(machine, command, env, user=ALICE).wait_until_traced(daemon)


def test_types_and_counts_equal_the_first_chance_handlers(daemon, app):
    rethrows = 0 if runtime_major() == 9 else 10  # docs/diagnostics.md has this limit.
    account = app.do(f"throw-types=100 throw=1000 rethrow={rethrows} collect=0 collect=2")
    types = app.types()
    assert len(types) == 7 and any("例外" in name for name in types)

    def check():
        scrape = daemon.caught_up()
        assert by_type(scrape) == types
        assert_exact(scrape, account)
        return scrape

    scrape = eventually_passes(check)
    assert sum(scrape.by("method", "dotnet_exceptions_by_method_total").values()) == sum(
        types.values()
    )
    assert "private" not in scrape.text
    assert scrape.gaps() == {}
    app.exit()


def test_sync_over_async_shows_threads_a_queue_and_adjustments(daemon, app):
    before = daemon.scrape()
    app.do("sync-over-async=500")

    def is_starved():
        scrape = daemon.scrape()
        threads = "dotnet_thread_pool_thread_count"
        assert scrape.sum(threads) >= before.sum(threads) + 5
        assert 0 < scrape.sum("dotnet_thread_pool_queue_length") < 500
        reasons = scrape.by("reason", "dotnet_thread_pool_adjustments_total")
        assert reasons["starvation"] + reasons["cooperative_blocking"] > 0

    eventually_passes(is_starved)
    account = app.do("release" + (" contend-lock=7" if runtime_major() >= 9 else " contend=7"))

    def has_recovered():
        scrape = daemon.scrape()
        assert scrape.sum("dotnet_thread_pool_queue_length") == 0
        assert scrape.sum("dotnet_timer_count") == 5
        assert scrape.sum(WORK_ITEMS) == account["work_items"] >= 500
        waits = scrape.sum("dotnet_monitor_lock_contentions_total")
        assert waits - before.sum("dotnet_monitor_lock_contentions_total") >= 7
        assert waits <= app.do("")["contentions"]

    eventually_passes(has_recovered)


def test_a_running_stock_app_is_attached_and_counted_from_then_on(machine):
    app, other = DiagnosedApp(machine, STOCK, user=ALICE), DiagnosedApp(machine, STOCK, user=BOB)
    app.do("throw=77 collect=2")
    # With no LTTng at all.
    settings = {"lttng": {"start_daemons": False}}
    daemon = Daemon(machine, **settings).start(ready=False)
    assert not daemon.scrape().series("dotnet_process_info")
    daemon.reload(**settings, diagnostics=attach(machine, app="Work.*", user=str(ALICE)))
    before = app.wait_until_traced(daemon).account
    after = app.do("allocate=300 throw=2000 collect=0 collect=1 collect=2 threads=3")
    since = {key: after[key] - before[key] for key in after}

    def check():
        scrape = daemon.scrape()
        assert_exact(scrape, since, app="Workload", pid=app.pid)
        assert by_type(scrape) == {"System.InvalidOperationException": 2003}
        assert scrape.sum("dotnet_gc_pause_duration_seconds_count") >= 3
        return scrape

    scrape = eventually_passes(check)
    allocated = scrape.sum("dotnet_gc_heap_total_allocated_bytes_total")
    assert allocated == pytest.approx(since["allocated"], rel=0.01)
    assert scrape.sum("dotnet_gc_last_collection_heap_size_bytes") > 0
    assert scrape.sum("dotnet_jit_compiled_methods_total") > 0
    assert scrape.sum("dotnet_threads_created_total") >= 3
    (info,) = scrape.series("dotnet_process_info")
    assert info.labels["entry_assembly"] == "Workload"
    assert (
        DOTNET.parent / "shared/Microsoft.NETCore.App" / info.labels["runtime_version"]
    ).exists()
    assert not scrape.series("dotnet_process_info", pid=other.pid)


def test_an_app_that_both_connects_and_matches_a_rule_counts_once(machine):
    daemon = Daemon(machine, diagnostics=attach(machine)).start()
    app = DiagnosedApp(machine).wait_until_traced(daemon)
    account = app.do("throw=500 collect=1")
    eventually(lambda: daemon.scrape().sum(BY_TYPE) == 500)
    assert_exact(daemon.caught_up(), account)
