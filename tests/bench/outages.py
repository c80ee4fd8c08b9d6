"""An app with both sources on, while clrtap runs, is stopped and is dead."""

import signal
import time

from harness.app import SMALL_HEAP, App
from harness.daemon import Daemon
from harness.diagnostics import OPTED_IN, DiagnosedApp
from harness.machine import DOTNET, WORKLOAD
from measuring import machine, memory_bytes, row

EXCEPTIONS = 50_000


def microseconds_each(app):
    """By the wall clock, so that any wait for clrtap would show."""
    started = time.monotonic()
    app.do(f"throw={EXCEPTIONS}")
    return (time.monotonic() - started) * 1e6 / EXCEPTIONS


def measure(rounds):
    with machine() as host:
        daemon = Daemon(host).start()
        untraced = App(host, [DOTNET, WORKLOAD, "serve"], env=SMALL_HEAP)
        command = [word for word in OPTED_IN if word != "count-types"]
        app = DiagnosedApp(host, command, SMALL_HEAP).wait_until_traced(daemon)
        for state, number in {
            "running": 0,
            "stopped": signal.SIGSTOP,
            "killed": signal.SIGKILL,
        }.items():
            daemon.process.send_signal(number)
            for one in (app, untraced):
                one.do("throw=300000 sleep=2500")  # Fills the buffer, or finds the socket closed.
            before = memory_bytes(app.pid, "Anonymous")
            turns = [
                (microseconds_each(app), microseconds_each(untraced)) for _ in range(5 * rounds)
            ]
            ours, theirs = zip(*turns)
            row(f"App's time per exception, clrtap {state}", ours, "us", "untraced", theirs)
            memory = [before / 1e6, memory_bytes(app.pid, "Anonymous") / 1e6]
            row("The same: the app's own memory, before and after", memory, "MB")
