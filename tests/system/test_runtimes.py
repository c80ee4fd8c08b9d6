"""The newest runtimes are counted, and one that the bridge does not know runs unharmed."""

import shutil

import pytest
from harness.app import SMALL_HEAP, App, assert_exact
from harness.bridge import wait_for_status
from harness.machine import CLRTAP, DOTNET, SOURCE, WORKLOAD

DOTNET_11 = SOURCE / "build/runtimes/11.0.0/dotnet"
ROLL_FORWARD = {"DOTNET_ROLL_FORWARD": "LatestMajor"}


@pytest.mark.parametrize("runtime", ["sdk", "11"])
def test_the_sample_is_counted_exactly_through_lttng_alone(machine, daemon, runtime):
    dotnet = machine.mount(DOTNET_11) / "dotnet" if runtime == "11" else DOTNET
    sample = machine.mount(SOURCE / "build/sample") / "Sample.dll"
    env = {"DOTNET_STARTUP_HOOKS": str(WORKLOAD), "DOTNET_EnableDiagnostics": "0"}
    app = App(machine, [CLRTAP, "exec", "--", dotnet, sample], env=env | ROLL_FORWARD | SMALL_HEAP)
    assert app.account["exceptions"] == 60 and app.account["gen0"] > 0
    assert_exact(daemon.caught_up(), app.account, app="Sample")


@pytest.mark.parametrize(
    "known, unknown",
    [
        (b"DotNETRuntime:GCStart\0", b"DotNETRuntime:GCBegin\0"),
        (b"\0__tracepoints\0", b"\0__trace_sites\0"),
        (b"tracepoint_register_lib\0", b"tracepoint_register_new\0"),
    ],
    ids=["another-first-tracepoint", "another-section", "no-registration"],
)
def test_an_unknown_runtime_runs_and_says_so(machine, services, known, unknown):
    root = machine.mount(DOTNET_11)
    (library,) = root.glob("shared/*/*/libcoreclr.so")
    changed = shutil.copy(library, machine.folder / "libcoreclr.so")
    assert known in library.read_bytes()
    changed.write_bytes(library.read_bytes().replace(known, unknown))
    machine.run("mount", "--bind", changed, library)
    app = App(machine, [CLRTAP, "exec", "--", root / "dotnet", WORKLOAD, "serve"], env=ROLL_FORWARD)
    wait_for_status(app.pid, r"runtime\?")
    assert app.do("throw-odd=1 collect=2")["exceptions"] == 4
    app.exit()
