"""The CPU time that each way of watching adds to an app, over all of the app's threads."""

import time

from harness.app import App, traced
from harness.daemon import Daemon
from harness.diagnostics import OPTED_IN, DiagnosedApp
from harness.machine import DOTNET, WORKLOAD
from measuring import cpu_seconds, machine, row

TICK_BYTES = 100 * 1024
# In bursts that fit every buffer, so that no way saves time by dropping events.
WORK = {
    "exception": "throw=5000 sleep=40 " * 12,
    "tick": "allocate=1000",
    "collection": "collect-often=1000",
}
COUNTED_BY = {
    "exception": ("exceptions", 1),
    "tick": ("allocated", TICK_BYTES),
    "collection": ("gen0", 1),
}
COMPARED = {
    "added": ("lttng", "untraced", "listener"),
    "added with --diagnostics": ("both", "untraced", "listener"),
    "the same after a renewal, with 250 threads": ("renewed", "busy untraced", "busy listener"),
}
FLUSHED = 0.3  # Seconds, by which an app has passed on its events.


def microseconds_each(app, kind):
    before, started = app.account, cpu_seconds(app.pid)
    after = app.do(WORK[kind])
    time.sleep(FLUSHED)
    key, size = COUNTED_BY[kind]
    count = (after[key] - before[key]) / size
    return (cpu_seconds(app.pid) - started) * 1e6 / count


def microseconds_by_way(rounds):
    """Each round's CPU as {kind of work: {way: [microseconds]}}. The ways take turns,
    so that noise falls on all."""
    with machine() as host:
        daemon = Daemon(host).start()
        opted_in = [word for word in OPTED_IN if word != "count-types"]
        apps = {
            "untraced": App(host, [DOTNET, WORKLOAD, "serve"]),
            "busy untraced": App(host, [DOTNET, WORKLOAD, "serve"]),
            "lttng": App(host, traced("serve")),
            "both": DiagnosedApp(host, opted_in).wait_until_traced(daemon),
            "renewed": DiagnosedApp(host, opted_in).wait_until_traced(daemon),
            "listener": App(host, [DOTNET, WORKLOAD, "listen", "serve"]),
            "busy listener": App(host, [DOTNET, WORKLOAD, "listen", "serve"]),
        }
        # As a service is after some weeks. Its two peers get the same living threads.
        apps["renewed"].do("threads-paced=800 sleep=300 " * 3 + "sleep=4000 threads=100 sleep=300")
        for way in ("renewed", "busy untraced", "busy listener"):
            apps[way].do("park=50 sleep=300 " * 5)
        results = {}
        for kind in WORK:
            turns = [
                {way: microseconds_each(app, kind) for way, app in apps.items()}
                for _ in range(rounds + 1)
            ]
            results[kind] = {way: [turn[way] for turn in turns[1:]] for way in apps}  # Warmed up.
        gaps = daemon.caught_up().gaps()
        assert gaps == {}, gaps
        return results


def measure(rounds):
    for kind, ways in microseconds_by_way(4 * rounds).items():
        row(f"App CPU per {kind}, untraced", ways["untraced"], "us")
        for name, (way, base, peer) in COMPARED.items():
            ours, theirs = ([a - b for a, b in zip(ways[one], ways[base])] for one in (way, peer))
            row(f"App CPU per {kind}, {name}", ours, "us", "EventListener", theirs)
