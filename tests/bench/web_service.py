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
STARTS_PER_ROUND, TURNS = 2, 80
TURN = 0.1  # The shortest that wrk runs for.
# For latency: a turn must be long enough for a monitor's own work to fall within it.
LONG_TURNS, LONG_TURN = 4, 1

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
    pid: int
    port: int
    outside: float  # The share of the machine that its monitor's own processes take under load.
    rates: list = field(default_factory=list)
    latencies: list = field(default_factory=list)
    cpu_between_turns: float = 0

    def take_turn(self, host):
        self.cpu_between_turns += cpu_seconds(self.pid)
        self.rates.append(load(host, self.port, TURN)[0])
        self.cpu_between_turns -= cpu_seconds(self.pid)

    def share_left(self):
        """Of the machine, had the work that fell outside its turns been within them."""
        return 1 - self.outside - self.cpu_between_turns / (TURNS * TURN * os.cpu_count())


def load(host, port, seconds):
    """Requests a second, and the 99th percentile in ms."""
    options = ["--threads=1", "--connections=16", "--duration=60s", "--latency"]
    wrk = host.start("wrk", *options, f"http://127.0.0.1:{port}/", stdout=subprocess.PIPE)
    time.sleep(seconds - TURN / 2)  # It looks ten times a second whether it is to stop.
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
    outside = (sum(map(cpu_seconds, monitors)) - before) / seconds / os.cpu_count()
    return Service(process.pid, port, outside)


def measure_one_start(order):
    with machine() as host:
        daemon = Daemon(host).start()
        App(host).exit()  # LTTng starts its consumer for the first app.
        pipeline = list(host.processes())
        names = order.sample(list(MONITORS), len(MONITORS))
        services = {name: start(host, name, 8000 + n, pipeline) for n, name in enumerate(names)}
        every = list(services.values())
        for service in order.sample(every * LONG_TURNS, len(every) * LONG_TURNS):
            service.latencies.append(load(host, service.port, LONG_TURN)[1])
        for service in every:
            service.cpu_between_turns -= cpu_seconds(service.pid)
        for _ in range(TURNS):
            for service in order.sample(every, len(every)):
                service.take_turn(host)
        for service in every:
            service.cpu_between_turns += cpu_seconds(service.pid)
        scrape = daemon.caught_up()
        assert scrape.sum("dotnet_exceptions_total") > 1000 and scrape.gaps() == {}
    return services


def throughput_share(service, untraced):
    """Of the middle half of the turns, since a turn now and then loses the CPU altogether."""
    shares = sorted(100 * rate / base for rate, base in zip(service.rates, untraced.rates))
    middle = statistics.fmean(shares[TURNS // 4 : -TURNS // 4])
    return middle * service.share_left() / untraced.share_left()


def latency_share(service, untraced):
    return 100 * statistics.median(service.latencies) / statistics.median(untraced.latencies)


def measure(rounds):
    order = random.Random(1)
    starts = [measure_one_start(order) for _ in range(STARTS_PER_ROUND * rounds)]
    untraced = [services["untraced"] for services in starts]
    rates = [statistics.median(service.rates) for service in untraced]
    row("Service untraced: throughput", rates, "requests/s")
    row("Service untraced: p99", [statistics.median(one.latencies) for one in untraced], "ms")
    for name in list(MONITORS)[1:]:
        for what, share in {"throughput": throughput_share, "p99": latency_share}.items():
            shares = [share(services[name], services["untraced"]) for services in starts]
            row(f"Service with {name}: {what}", shares, "% of untraced")
