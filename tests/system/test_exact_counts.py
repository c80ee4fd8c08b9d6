"""Counters equal the runtime's own. tests/all-runtimes.sh runs these on every supported runtime."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.app import GC_MODES, App, allocated, assert_exact, traced
from harness.backends import Carbon, Prometheus
from harness.daemon import Daemon
from harness.machine import ALICE, BOB
from harness.waiting import eventually_passes

pytestmark = pytest.mark.every_runtime


@pytest.mark.parametrize("mode", GC_MODES)
def test_counts_reach_whisper_and_prometheus(machine, mode):
    prometheus = Prometheus(machine)
    carbon = Carbon(machine).start()
    daemon = Daemon(machine, graphite={"address": carbon.address, "interval": "1s"}).start()
    app = App(machine, env=GC_MODES[mode])
    account = app.do(
        "retain=30 allocate=1200 allocate-large=200 allocate-pinned=50 collect-background=3"
        " throw=5000 rethrow=10 collect=0 collect=1 collect=2"
    )
    assert account["server"] == (mode == "server" and os.cpu_count() > 1)
    assert min(account["gen0"], account["gen1"], account["gen2"]) > 0

    def in_whisper():
        root = "dotnet.*.Workload.0."
        for generation in ("gen0", "gen1", "gen2"):
            assert carbon.last(f"{root}gc.collections.{generation}.total") == account[generation]
        assert carbon.last(root + "exceptions.total") == account["exceptions"]
        heaps = carbon.paths(root + "gc.allocated_bytes.*.total")
        assert sum(carbon.last(heap) for heap in heaps) == allocated(account)

    def in_prometheus():
        process = f'app="Workload",pid="{app.pid}"'
        for generation in ("gen0", "gen1", "gen2"):
            query = f'dotnet_gc_collections_total{{{process},gc_heap_generation="{generation}"}}'
            assert prometheus.value(query) == account[generation]
        assert prometheus.value(f"dotnet_exceptions_total{{{process}}}") == account["exceptions"]
        query = f"sum(dotnet_gc_heap_total_allocated_bytes_total{{{process}}})"
        assert prometheus.value(query) == allocated(account)

    eventually_passes(in_whisper, timeout=40, interval=0.5)
    eventually_passes(in_prometheus, timeout=40, interval=0.5)
    scrape = daemon.scrape()
    large = scrape.sum("dotnet_gc_heap_total_allocated_bytes_total", heap="loh")
    assert large == pytest.approx(200 * 2**20, rel=0.01)
    assert scrape.gaps() == {}


def test_exceptions_that_crash_the_throw_tracepoint_count(machine, daemon):
    app = App(machine)
    before = app.account["exceptions"]
    account = app.do("throw-odd=5")
    assert account["exceptions"] == before + 20
    assert_exact(daemon.caught_up(), account)
    app.exit()


def test_odd_code_neither_crashes_the_app_nor_spoils_the_page(machine, daemon):
    app = App(machine)
    account = app.do("emit=3")
    scrape = daemon.caught_up()
    assert_exact(scrape, account)
    methods = scrape.by("method", "dotnet_exceptions_by_method_total")
    assert methods["Emitted.捕获异常::捕获异常"] == 3
    assert methods['dynamicClass::Quote"Tick`Line\nEnd<b>\x1b[31m'] == 3
    assert max(len(method.encode()) for method in methods) == 200
    assert sum(methods.values()) == account["exceptions"]
    app.exit()


def test_a_second_user_counts_in_full_while_the_first_is_idle(machine, daemon):
    first = App(machine, user=ALICE)
    daemon.caught_up()
    second = App(machine, user=BOB)
    account = second.do("allocate=300 throw=3000 collect=2")
    assert_exact(daemon.caught_up(), account, pid=second.pid)
    first.do("throw=1")
    scrape = daemon.caught_up()
    assert_exact(scrape, first.account, pid=first.pid)
    assert set(scrape.by("user", "dotnet_process_info")) == {str(ALICE), str(BOB)}
    assert scrape.gaps() == {}


def test_200_brief_apps_sum_exactly(machine, daemon):
    def brief_app(number):
        command = traced(f"throw={number}", f"collect={number % 3}", "report")
        return json.loads(machine.run(*command, user=[None, ALICE, BOB][number % 3]).stdout)

    with ThreadPoolExecutor(4) as pool:
        accounts = list(pool.map(brief_app, range(200)))
    total = {key: sum(account[key] for account in accounts) for key in accounts[0]}
    scrape = daemon.caught_up()
    assert_exact(scrape, total, app="Workload")
    assert len(scrape.series("dotnet_exceptions_total")) == 200
    assert scrape.gaps() == {}
