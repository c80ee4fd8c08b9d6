"""An ASP.NET Core service under wrk, with each monitor. The monitors share its CPUs.

The differences are far below a virtual machine's noise, and two starts of one program differ too.
So each start of the services is followed by many brief turns in random order, and a second untraced
service shows what is left of the noise.
"""

import os
import random
import re
import signal
import statistics
import subprocess
import time
from dataclasses import dataclass, field

from harness.app import App
from harness.daemon import Daemon
from harness.machine import CLRTAP
from harness.waiting import eventually, listens
from measuring import cpu_seconds, machine, row
from peer_programs import SERVICE, counters_command

MILLISECONDS = {"us": 1e-3, "ms": 1, "s": 1e3}
STARTS_PER_ROUND, TURNS = 2, 100
TURN = 0.05  # wrk notices that it is to stop after 0.1 s.

# What starts the service, and the monitor inside it.
MONITORS = {
    "untraced": ([], "none"),
    "nothing again": ([], "none"),
    "clrtap": ([CLRTAP, "exec", "--"], "none"),
    "clrtap and --diagnostics": ([CLRTAP, "exec", "--diagnostics", "--"], "none"),
    "EventListener": ([], "listener"),
    "dotnet-counters": ([], "none"),
    "OpenTelemetry": ([], "opentelemetry"),
}


@dataclass
class Service:
    port: int
    outside: float  # The share of the machine that its monitor's own processes take under load.
    turns: list = field(default_factory=list)


def load(host, port, seconds):
    """Requests a second, and the 99th percentile in ms."""
    options = ["--threads=1", "--connections=16", "--duration=60s", "--latency"]
    wrk = host.start("wrk", *options, f"http://127.0.0.1:{port}/", stdout=subprocess.PIPE)
    time.sleep(seconds)
    wrk.send_signal(signal.SIGINT)
    text = wrk.communicate()[0]
    assert "Non-2xx" not in text
    latency, unit = re.search(r"99%\s+([\d.]+)(\w+)", text).groups()
    return (
        float(re.search(r"Requests/sec:\s+([\d.]+)", text)[1]),
        float(latency) * MILLISECONDS[unit],
    )


def start(host, name, port, pipeline):
    wrapper, inside = MONITORS[name]
    process = host.start(*wrapper, *SERVICE, port, inside)
    eventually(lambda: listens(port))
    monitors = pipeline if wrapper else []
    if name == "dotnet-counters":
        command = counters_command(process.pid, host.folder / "counters")
        monitors = [host.start(*command, stdout=subprocess.DEVNULL).pid]
    load(host, port, 4)
    # A monitor works after the events, and so in another service's turn. It is charged here.
    before = sum(map(cpu_seconds, monitors))
    load(host, port, seconds := 2)
    return Service(port, (sum(map(cpu_seconds, monitors)) - before) / seconds / os.cpu_count())


def measure_one_start(order):
    with machine() as host:
        daemon = Daemon(host).start()
        App(host).exit()  # LTTng starts its consumer for the first app.
        pipeline = list(host.processes())
        names = order.sample(list(MONITORS), len(MONITORS))
        services = {name: start(host, name, 8000 + n, pipeline) for n, name in enumerate(names)}
        for _ in range(TURNS):
            for service in order.sample(list(services.values()), len(services)):
                service.turns.append(load(host, service.port, TURN))
        scrape = daemon.caught_up()
        assert scrape.sum("dotnet_exceptions_total") > 1000 and scrape.gaps() == {}
    return services


def share_of_untraced(services, name, index):
    """Of the middle half of the turns, since a turn now and then loses the CPU altogether."""
    pairs = zip(services[name].turns, services["untraced"].turns)
    shares = sorted(100 * turn[index] / base[index] for turn, base in pairs)
    return statistics.fmean(shares[TURNS // 4 : -TURNS // 4])


def measure(rounds):
    order = random.Random(1)
    starts = [measure_one_start(order) for _ in range(STARTS_PER_ROUND * rounds)]
    untraced = [turn for services in starts for turn in services["untraced"].turns]
    row("Service untraced: throughput", [statistics.median(r for r, _ in untraced)], "requests/s")
    row("Service untraced: p99", [statistics.median(p99 for _, p99 in untraced)], "ms")
    for name in list(MONITORS)[1:]:
        rates = [share_of_untraced(one, name, 0) * (1 - one[name].outside) for one in starts]
        row(f"Service with {name}: throughput", rates, "% of untraced")
        latencies = [share_of_untraced(one, name, 1) for one in starts]
        row(f"Service with {name}: p99", latencies, "% of untraced")
