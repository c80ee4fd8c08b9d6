"""The rest of the metrics, against the runtime's own account of itself."""

import os
import signal
import time

import pytest
from harness.app import GC_MODES, LTTNG_HAS_CONTENTION, App
from harness.backends import Carbon
from harness.daemon import Daemon
from harness.lttng import lttng, sessions
from harness.machine import CLRTAP, DOTNET, SOURCE, WORKLOAD
from harness.waiting import eventually

GENERATIONS = ("gen0", "gen1", "gen2", "loh", "poh")


@pytest.mark.every_runtime
@pytest.mark.parametrize("mode", GC_MODES)
def test_pauses_heap_and_contention_match_the_runtime(machine, daemon, mode):
    # Where the app has to compete for a CPU, restarting its threads takes time that is a pause to
    # the app but not in the runtime's account. The app wins that competition here.
    app = App(machine, env=GC_MODES[mode], preexec_fn=lambda: os.nice(-20))
    account = app.do(
        "retain=150 contend=20 collect-background=4 allocate-large=3 allocate-pinned=2"
        + " collect=2" * 8
    )
    scrape = daemon.caught_up()

    if LTTNG_HAS_CONTENTION:
        assert scrape.sum("dotnet_monitor_lock_contentions_total") == account["contentions"] >= 20
        assert (
            scrape.sum("dotnet_monitor_lock_wait_duration_seconds_count") == account["contentions"]
        )
        assert scrape.sum("dotnet_monitor_lock_wait_time_seconds_total") > 20 * 0.004
    else:
        assert "dotnet_monitor_lock" not in scrape.text

    paused = scrape.sum("dotnet_gc_pause_time_seconds_total")
    assert scrape.sum("dotnet_gc_pause_duration_seconds_sum") == pytest.approx(paused)
    assert 0 < scrape.sum("dotnet_gc_time_to_suspend_seconds_sum") < paused
    kinds = scrape.by("kind", "dotnet_gc_collections_by_reason_total")
    assert sum(kinds.values()) == account["gen0"] + account["gen1"] + account["gen2"]
    assert ("background" in kinds) == (mode != "workstation")
    if "background" in kinds:
        assert scrape.sum("dotnet_gc_background_duration_seconds_count") == kinds["background"]
    assert abs(scrape.sum("dotnet_gc_last_collection_timestamp_seconds") - time.time()) < 60

    if "pause_ns" in account:  # From .NET 8.
        assert paused == pytest.approx(account["pause_ns"] / 1e9, rel=0.05)
        committed = scrape.sum("dotnet_gc_last_collection_memory_committed_size_bytes")
        assert committed == account["committed"]
    if "size_gen0" in account:  # From .NET 6.
        for prefix, name in {"size": "size", "fragmentation": "fragmentation_size"}.items():
            found = scrape.by("gc_heap_generation", f"dotnet_gc_last_collection_heap_{name}_bytes")
            assert found == {part: account[f"{prefix}_{part}"] for part in GENERATIONS}
        assert scrape.sum("dotnet_gc_pinned_objects") == account["pinned"]


def test_jit_threads_finalizers_and_types(machine, daemon):
    app = App(machine, env={"DOTNET_TieredCompilation": "0"})
    app.do("threads=1 finalize=1 allocate=1 rethrow=1")
    before = daemon.caught_up()
    account = app.do("threads=25 finalize=100 allocate=50 rethrow=7")
    after = daemon.caught_up()

    def increase(name, **labels):
        return after.sum(name, **labels) - before.sum(name, **labels)

    assert after.sum("dotnet_jit_compiled_methods_total") == account["jit_methods"]
    assert after.sum("dotnet_jit_compiled_methods_by_tier_total", tier="optimized") > 10
    il_bytes = after.sum("dotnet_jit_compiled_il_size_bytes_total")
    assert 0.8 * account["jit_il_bytes"] < il_bytes <= account["jit_il_bytes"]
    assert after.sum("dotnet_jit_compilation_time_seconds_total") > 0
    assert after.sum("dotnet_assemblies_loaded_total") >= 5
    assert increase("dotnet_threads_created_total") == 25
    assert increase("dotnet_gc_finalizers_run_total") >= 125  # Threads have finalizers too.
    by_type = "dotnet_gc_sampled_allocated_bytes_total"
    assert increase(by_type, object_type="System.Byte[]") == pytest.approx(50 * 2**20, rel=0.02)
    by_method = "dotnet_exceptions_by_method_total"
    assert increase(by_method, method="Workload.Faults::Rethrow") == 7
    assert increase(by_method, method="Workload.Faults::PassOn") == 14
    # Current runtimes send no thread-pool events to LTTng.
    assert not after.series("dotnet_thread_pool_thread_count")


@pytest.mark.skipif(
    not os.environ.get("CLRTAP_TEST_RUNTIME", "").startswith("3."),
    reason="only .NET Core 3.1 sends thread-pool events to LTTng; see tests/all-runtimes.sh",
)
@pytest.mark.every_runtime
def test_starvation_on_the_native_thread_pool(machine, daemon):
    App(machine).do("block-pool=3000")
    scrape = daemon.caught_up()
    assert scrape.sum("dotnet_thread_pool_adjustments_total", reason="starvation") >= 1
    assert scrape.sum("dotnet_thread_pool_thread_count") > os.cpu_count()


def test_an_app_without_the_variables_is_partly_instrumented(machine, daemon):
    bridge = {"LD_LIBRARY_PATH": str(CLRTAP.parent.parent / "lib/clrtap")}
    App(machine, [DOTNET, WORKLOAD, "serve"], env=bridge).do("throw=5 collect=2")
    scrape = daemon.caught_up()
    assert scrape.sum("dotnet_process_partly_instrumented", app="Workload") == 1
    assert not scrape.series("dotnet_exceptions_total")


def test_a_family_that_is_off_has_no_series_and_no_tracepoints(machine):
    off = dict.fromkeys(["exceptions", "exceptions_by_method", "jit", "process"], False)
    daemon = Daemon(machine, metrics=off).start()
    App(machine).do("throw=5 collect=2")
    scrape = daemon.caught_up()
    assert scrape.sum("dotnet_gc_collections_total") == 1
    for prefix in ("dotnet_exceptions", "dotnet_jit", "dotnet_process_cpu"):
        assert prefix not in scrape.text
    listing = lttng(machine, "list", *sessions(machine)).stdout
    assert "GCStart_V2" in listing and "Exception" not in listing and "Method" not in listing


def test_graphite_gets_rates_and_quantiles_also_while_the_app_is_frozen(machine):
    carbon = Carbon(machine).start()
    daemon = Daemon(machine, graphite={"address": carbon.address, "interval": "2s"}).start()
    app = App(machine)
    app.do("retain=40 collect=2 collect-often=300 throw=600")
    app.process.send_signal(signal.SIGSTOP)
    frozen = time.time()
    root = "dotnet.*.Workload.0."
    eventually(lambda: max(carbon.points(root + "gc.pause.max"), default=0) > frozen + 3, 30)

    paused = daemon.scrape().sum("dotnet_gc_pause_time_seconds_total")
    p50, p99, longest = (carbon.last(f"{root}gc.pause.{node}") for node in ("p50", "p99", "max"))
    assert 0 < p50 <= p99 <= longest < paused
    # All of it happened inside the window, so every rate is its total over the same span.
    rates = carbon.points(root + "exceptions.per_second")
    stamp = max(rates)
    shares = eventually(lambda: carbon.points(root + "gc.pause_seconds.per_second").get(stamp, 0))
    assert shares == pytest.approx(paused * rates[stamp] / 600)
    assert all(stamp % 2 == 0 for stamp in rates)
    assert carbon.last("dotnet.*.clrtap.self.events.total") > 600
    assert not carbon.paths(root + "exceptions_by_method.*.total")


def test_the_list_of_metrics_is_current(machine):
    listed = machine.run(CLRTAP, "list-metrics").stdout
    assert (
        SOURCE / "docs/metrics.md"
    ).read_text() == listed, "clrtap list-metrics >docs/metrics.md"
