"""The bridge inside real apps, and under sessions that are not clrtap's."""

import re
import subprocess

import pytest
from harness.app import App, assert_exact, traced
from harness.lttng import lttng, record, sessions
from harness.machine import CLRTAP

BRIDGE = CLRTAP.parent.parent / "lib/clrtap"


def events_in(machine, trace):
    return re.findall(r" DotNETRuntime:(\w+): ", machine.run("babeltrace2", trace).stdout)


@pytest.mark.every_runtime
def test_nobody_can_switch_on_the_tracepoint_that_crashes(machine, services):
    record(machine, machine.folder / "trace", "ExceptionThrown_V1", "Exception*")
    machine.run(*traced("throw-odd=1"))
    lttng(machine, "destroy")
    events = events_in(machine, machine.folder / "trace")
    assert events.count("ExceptionCatchStart") == 4
    assert "ExceptionThrown_V1" not in events


def test_clrtap_never_asks_for_it(machine, daemon):
    listing = lttng(machine, "list", *sessions(machine)).stdout
    assert "ExceptionCatchStart" in listing
    assert "ExceptionThrown" not in listing and "*" not in listing


@pytest.mark.every_runtime
def test_an_app_runs_without_a_session_daemon(machine):
    assert App(machine).do("throw-odd=1 collect=2")["exceptions"] == 4


@pytest.mark.every_runtime
def test_other_sessions_with_filters_come_and_go_under_a_busy_app(machine, daemon):
    app = App(machine)
    app.begin("throw-paced=20000")
    for round in range(8):
        record(machine, machine.folder / f"trace-{round}", "ExceptionCatchStart")
        lttng(machine, "destroy", "by-hand")
    app.finish()
    record(machine, machine.folder / "filtered", "GCEnd_V1")
    only_pass_on = '--filter=MethodName == "*PassOn*"'
    lttng(machine, "enable-event", "-u", "-c", "channel", "*:ExceptionCatchStart", only_pass_on)
    account = app.do("rethrow=3 throw=50")
    lttng(machine, "destroy", "by-hand")
    assert events_in(machine, machine.folder / "filtered").count("ExceptionCatchStart") == 6
    assert_exact(daemon.caught_up(), account)


@pytest.mark.parametrize(
    "layout", ["known", "spread-out", "padding-in-use", "foreign", "other-first"]
)
def test_only_a_known_layout_is_touched(machine, layout):
    tool = CLRTAP.parent / "register_tracepoints"
    result = machine.run(tool, BRIDGE / "liblttng-ust-tracepoint.so.0", layout)
    assert result.stdout == ("changed\n" if layout == "known" else "untouched\n")


def test_the_bridge_is_small_and_brings_no_cpp_runtime(machine):
    for library in BRIDGE.iterdir():
        assert library.stat().st_size < 96 * 1024
        dynamic = subprocess.check_output(["readelf", "-d", library], text=True)
        assert "libstdc++" not in dynamic and "NODELETE" in dynamic
