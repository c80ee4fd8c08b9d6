"""The daemon's CPU for each event of an app that only EventPipe serves."""

from harness.daemon import Daemon
from harness.diagnostics import PORTS, STOCK, DiagnosedApp
from measuring import cpu_seconds, machine, row

LOADS = {
    "a trickle of exceptions": "throw-paced=20000",
    "exceptions": "throw=10000 sleep=30 " * 30,
    "exceptions of 500 types in 2,000 methods": "throw-varied=200000",
    "allocation of 500 types": "allocate-varied=10000",
    "collections": "collect-often=20000",
}


def measure(rounds):
    with machine() as host:
        daemon = Daemon(host).start()
        app = DiagnosedApp(host, STOCK, PORTS).wait_until_traced(daemon)
        for load, steps in LOADS.items():
            costs = []
            for _ in range(rounds + 1):
                before = daemon.scrape().sum("clrtap_events_total")
                started = cpu_seconds(daemon.process.pid)
                app.do(steps + " sleep=400")
                spent = cpu_seconds(daemon.process.pid) - started
                costs.append(spent / (daemon.scrape().sum("clrtap_events_total") - before) * 1e9)
            row(f"CPU per EventPipe event: {load}", costs[1:], "ns")
        row("The same: lost", [daemon.scrape().sum("clrtap_lost_events_total")], "events")
