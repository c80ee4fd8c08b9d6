"""Replays of what real sessions recorded, in the shapes that people give them."""

import signal

import pytest
from harness.app import App, assert_exact
from harness.daemon import Daemon
from harness.lttng import lttng, record
from harness.machine import ALICE
from harness.replay import replay, replayed

GC_EVENTS = "GCStart GCStart_V2 GCEnd_V1 GCSuspendEEBegin_V1 GCRestartEEEnd_V1".split()


def from_events(scrape):
    """The counters without what only /proc gives, and without the test's own pid namespace."""
    return {
        (name, tuple(label for label in labels if label[0] != "pid_ns")): value
        for (name, labels), value in scrape.counters().items()
        if name != "dotnet_process_cpu_time_seconds_total"
    }


def start_session(machine, *channel_options, contexts, events):
    output = machine.folder / "output"
    lttng(machine, "create", "by-hand", f"--output={output}")
    lttng(machine, "enable-channel", "-u", *channel_options, "channel")
    for context in contexts:
        lttng(machine, "add-context", "-u", "-t", context)
    names = ",".join(f"DotNETRuntime:{event}" for event in events)
    lttng(machine, "enable-event", "-u", "-c", "channel", names)
    lttng(machine, "start")
    return output


def run_app(machine, steps):
    app = App(machine)
    app.do(steps)
    app.exit()
    return app


@pytest.mark.every_runtime
def test_the_relays_files_give_the_live_counters(machine, services):
    daemon = Daemon(machine, lttng=services.config).start()
    for app in (App(machine), App(machine, user=ALICE)):
        app.do("retain=10 allocate=100 collect-background=2 throw=500 contend=5 emit=1 collect=1")
        app.exit()
    live = daemon.caught_up()
    recorded = replayed(machine, services.output)
    assert_exact(recorded, app.account, pid=app.pid, app="Workload")
    assert from_events(recorded) == from_events(live)
    assert recorded.sum("clrtap_events_total") == live.sum("clrtap_events_total")


@pytest.mark.parametrize("buffers", ["uid", "pid"])
def test_no_contexts(machine, services, buffers):
    events = ["RuntimeInformationStart", "ExceptionCatchStart", *GC_EVENTS]
    output = start_session(machine, f"--buffers-{buffers}", contexts=[], events=events)
    apps = [App(machine), App(machine)]
    for app in apps:
        app.do("throw=40 collect=1")
    lttng(machine, "destroy")
    scrape = replayed(machine, output)
    by_pid = scrape.by("pid", "dotnet_exceptions_total")
    assert by_pid == ({"0": 80} if buffers == "uid" else {str(app.pid): 40 for app in apps})
    assert scrape.sum("dotnet_gc_collections_total", gc_heap_generation="gen1") == 2
    assert ("no vpid" in replay(machine, output).stderr) == (buffers == "uid")


def test_rotated_chunks_are_one_trace(machine, services):
    output = machine.folder / "output"
    record(machine, output, "ExceptionCatchStart", *GC_EVENTS)
    app = App(machine)
    app.do("throw=30 collect=0")
    lttng(machine, "rotate")
    app.do("throw=12 collect=2")
    lttng(machine, "destroy")
    scrape = replayed(machine, output)
    assert_exact(scrape, app.account)
    assert not scrape.gaps()


def test_discarded_events_are_a_gap(machine, services):
    output = start_session(
        machine,
        "--subbuf-size=4k",
        "--num-subbuf=4",
        contexts=["vpid", "vtid"],
        events=["ExceptionCatchStart", *GC_EVENTS],
    )
    app = App(machine)
    [consumer] = [pid for pid, name in machine.processes().items() if name == "lttng-consumerd"]
    machine.run("kill", f"-{signal.SIGSTOP}", consumer)
    app.do("throw=3000")
    machine.run("kill", f"-{signal.SIGCONT}", consumer)
    lttng(machine, "destroy")
    scrape = replayed(machine, output)
    assert set(scrape.gaps()) == {"buffer_overflow"}
    assert 0 < scrape.sum("dotnet_exceptions_total") < 3000
    assert scrape.sum("dotnet_exceptions_total") + scrape.sum("clrtap_lost_events_total") >= 3000
    assert "events are missing" in replay(machine, output).stderr
