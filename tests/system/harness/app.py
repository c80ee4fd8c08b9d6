import json
import os
import subprocess

import pytest

from .machine import CLRTAP, DOTNET, WORKLOAD
from .waiting import Violation

GC_MODES = {
    "workstation": {"COMPlus_gcConcurrent": "0"},
    "concurrent": {"COMPlus_gcConcurrent": "1"},
    "server": {"COMPlus_gcServer": "1"},
}
# .NET 11 sends no contention events to LTTng.
LTTNG_HAS_CONTENTION = int(os.environ.get("CLRTAP_TEST_RUNTIME", "0").split(".")[0]) < 11
SMALL_HEAP = {"DOTNET_GCgen0size": "400000"}
# Even untraced, .NET 10 can crash if it recompiles a method while it is out of descriptors.
WITHOUT_TIERING = {"DOTNET_TieredCompilation": "0"}
DIES_IN_MID_WRITE = {"LD_PRELOAD": str(CLRTAP.parent / "libdie_in_mid_write.so")}


def traced(*steps, config=None, assembly=WORKLOAD):
    """The command that runs the workload under `clrtap exec`."""
    return [
        CLRTAP,
        "exec",
        *(["--config", config] if config else []),
        "--",
        DOTNET,
        assembly,
        *steps,
    ]


class App:
    """The workload, alive and taking steps. See tests/workload/Program.cs."""

    def __init__(self, machine, command=None, **options):
        self.process = machine.start(
            *(command or traced("serve")), stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.pid = self.process.pid
        self.account = self.do("")

    def begin(self, steps):
        self.process.stdin.write(steps + "\n")
        self.process.stdin.flush()

    def finish(self):
        line = self.process.stdout.readline()
        if not line:
            raise Violation(f"the app ended with status {self.process.wait()}")
        self.account = json.loads(line)
        return self.account

    def do(self, steps):
        """Returns the runtime's own counters after the steps."""
        self.begin(steps)
        return self.finish()

    def exit(self):
        self.process.stdin.close()
        assert self.process.wait(timeout=30) == 0


def assert_exact(scrape, account, **labels):
    """GCs and exceptions equal the runtime's own."""
    assert scrape.by("gc_heap_generation", "dotnet_gc_collections_total", **labels) == {
        generation: account[generation] for generation in ("gen0", "gen1", "gen2")
    }
    assert scrape.sum("dotnet_exceptions_total", **labels) == account["exceptions"]


def allocated(account):
    assert account["allocated"] > 1e9
    if os.environ.get("CLRTAP_TEST_RUNTIME", "").startswith("3."):
        # That runtime's own events overstate small objects: by up to 7% for the workload's.
        return pytest.approx(account["allocated"] * 1.035, rel=0.035)
    return pytest.approx(account["allocated"], rel=0.001)
