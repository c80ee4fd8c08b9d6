"""Recorded traces: `clrtap replay` beside babeltrace2, and the live path beside TraceEvent."""

import os
import shutil
import subprocess
import time
import zipfile

from harness.app import App
from harness.daemon import Daemon
from harness.lttng import Lttng, lttng, record
from harness.machine import CLRTAP
from measuring import cpu_seconds, machine, row
from peer_programs import TRACE_EVENT_READER

EVENTS = ["ExceptionCatchStart", "GCStart", "GCStart_V2", "GCEnd_V1", "GCHeapStats_V2"]
TEN_MEGABYTES = "throw=80000 collect-often=3000 "


def timed(host, *command):
    """Seconds, and the peak memory in MB, which is at least this script's own."""
    started = time.monotonic()
    child = host.start(*command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.monotonic() - started, usage.ru_maxrss * 1024 / 1e6


def measure_replay(rounds):
    for repeats in (1, 100):
        with machine() as host:
            Lttng(host).start("sessiond")
            trace = host.folder / "trace"
            record(host, trace, *EVENTS)
            App(host).do(TEN_MEGABYTES * repeats)
            lttng(host, "destroy")
            size = sum(file.stat().st_size for file in trace.rglob("*")) / 1e6
            ours, theirs = [], []
            for _ in range(10 * rounds if repeats == 1 else 3):
                ours.append(timed(host, CLRTAP, "replay", trace))
                theirs.append(timed(host, "babeltrace2", trace, "-c", "sink.utils.dummy"))
        what = f"Replay of {size:,.0f} MB"
        row(what, [t for t, _ in ours], "s", "babeltrace2", [t for t, _ in theirs])
        row(f"{what}: peak memory, at most", [memory for _, memory in ours], "MB")


def measure_trace_event(rounds):
    """TraceEvent reads a recording of the same events that the daemon reads live."""
    ours, theirs = [], []
    with machine() as host:
        daemon = Daemon(host, lttng=Lttng(host).start().config).start()
        app = App(host)
        app.do("throw=1000")
        for _ in range(rounds):
            trace = host.folder / "trace"
            record(host, trace, "ExceptionCatchStart", contexts=("vpid", "vtid", "procname"))
            daemon.caught_up()
            before = cpu_seconds(daemon.process.pid)
            app.do("throw=1000000 sleep=700")
            ours.append((cpu_seconds(daemon.process.pid) - before) * 1e3)
            lttng(host, "destroy", "by-hand")
            archive = host.folder / "recording.trace.zip"
            with zipfile.ZipFile(
                archive, "w"
            ) as out:  # Stored, so that inflating costs it nothing.
                for file in trace.glob("ust/uid/*/*/*"):
                    out.write(file, f"recording.trace/lttngTrace/auto/{file.relative_to(trace)}")
            events, seconds = host.run(*TRACE_EVENT_READER, archive).stdout.split()
            assert int(events) > 900_000
            theirs.append(float(seconds) / int(events) * 1e9)
            shutil.rmtree(trace)
    row("CPU per event: exceptions", ours, "ns", "TraceEvent", theirs)


def measure(rounds):
    measure_trace_event(rounds)
    measure_replay(rounds)
