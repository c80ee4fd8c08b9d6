"""Apps that clrtap reaches through a diagnostics socket."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from .app import App
from .daemon import STATE
from .machine import CLRTAP, DOTNET, WORKLOAD
from .waiting import eventually_passes

SOCKET = STATE / "diagnostics.sock"
PORTS = {"DOTNET_DiagnosticPorts": f"{SOCKET},nosuspend"}
STOCK = [DOTNET, WORKLOAD, "count-types", "serve"]
OPTED_IN = [CLRTAP, "exec", "--diagnostics", "--", *STOCK]
BY_TYPE = "dotnet_exceptions_by_type_total"
WORK_ITEMS = "dotnet_thread_pool_work_item_count_total"

needs_net6 = pytest.mark.skipif(
    os.environ.get("CLRTAP_TEST_RUNTIME", "").startswith("3."), reason="diagnostics need .NET 6"
)


def runtime_major():
    frameworks = (DOTNET.parent / "shared/Microsoft.NETCore.App").iterdir()
    return max(int(folder.name.split(".")[0]) for folder in frameworks)


def attach(machine, **match):
    """A rule for this test's apps only: those of the tests beside it are in /proc too."""
    return {"attach": [{"match": {"command_line": machine.folder.name, **match}}]}


def record_nettrace(machine, *steps):
    """The runtime writes the file itself, with stacks and a rundown. Returns it and the account."""
    file = machine.folder / "app.nettrace"
    env = {
        "DOTNET_EnableEventPipe": "1",
        "DOTNET_EventPipeOutputPath": str(file),
        "DOTNET_EventPipeCircularMB": "100",
        "DOTNET_EventPipeConfig": "Microsoft-Windows-DotNETRuntime:1C019:5",
    }
    return file, json.loads(machine.run(DOTNET, WORKLOAD, *steps, "report", env=env).stdout)


class DiagnosedApp(App):
    def __init__(self, machine, command=OPTED_IN, env=None, **options):
        # The runtime's own socket goes here, and is left behind when it is killed.
        folder = machine.folder_of(options.get("user") or os.getuid())
        env = {"TMPDIR": str(folder)} | (env or {})
        command = [*command, f"sleep=0={machine.folder.name}"]  # A step that only marks it.
        super().__init__(machine, command, env=env, stderr=subprocess.PIPE, **options)

    def types(self):
        """What its FirstChanceException handler has seen."""
        self.do("print-types")
        return json.loads(self.process.stderr.readline())

    def native_heap(self):
        self.do("print-native-heap")
        return int(self.process.stderr.readline())

    def threads(self):
        return [path.read_text().strip() for path in Path(f"/proc/{self.pid}").glob("task/*/comm")]

    def resident_bytes(self):
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf(
            "SC_PAGESIZE"
        )

    def wait_until_traced(self, daemon):
        """Until its sessions are running: a timer that it starts now shows in a poll."""
        self.timers = getattr(self, "timers", 0) + 5
        self.do("timers=5")

        def check():
            scrape = daemon.scrape()
            assert scrape.sum("dotnet_timer_count", pid=self.pid) >= self.timers
            assert scrape.sum("dotnet_process_partly_instrumented", pid=self.pid) == 0

        eventually_passes(check, timeout=40, interval=0.2)
        return self
