"""An ASP.NET Core service under wrk, with each monitor. The monitors share its two CPUs."""

import re
import subprocess

from harness.daemon import Daemon
from harness.machine import CLRTAP
from harness.waiting import eventually, listens
from measuring import machine, row
from peer_programs import SERVICE, counters_command

MILLISECONDS = {"us": 1e-3, "ms": 1, "s": 1e3}


def load(host, port, seconds):
    """Requests a second, and the 99th percentile in ms."""
    options = ["--threads=1", "--connections=16", f"--duration={seconds}s", "--latency"]
    text = host.run("wrk", *options, f"http://127.0.0.1:{port}/").stdout
    assert "Non-2xx" not in text
    latency, unit = re.search(r"99%\s+([\d.]+)(\w+)", text).groups()
    return (
        float(re.search(r"Requests/sec:\s+([\d.]+)", text)[1]),
        float(latency) * MILLISECONDS[unit],
    )


def measure(rounds):
    monitors = {
        "untraced": ([], "none"),
        "clrtap": ([CLRTAP, "exec", "--"], "none"),
        "clrtap with --diagnostics": ([CLRTAP, "exec", "--diagnostics", "--"], "none"),
        "EventListener": ([], "listener"),
        "dotnet-counters": ([], "none"),
        "OpenTelemetry": ([], "opentelemetry"),
    }
    results = {name: [] for name in monitors}
    with machine() as host:
        daemon = Daemon(host).start()
        ports = dict(zip(monitors, range(8000, 9000)))
        for name, (wrapper, inside) in monitors.items():
            service = host.start(*wrapper, *SERVICE, ports[name], inside)
            eventually(lambda: listens(ports[name]))
            if name == "dotnet-counters":
                command = counters_command(service.pid, host.folder / "counters")
                host.start(*command, stdout=subprocess.DEVNULL)
            load(host, ports[name], 6)
        # Short turns, many times over, so that the machine's moods fall on all alike.
        for _ in range(3 * rounds):
            for name in monitors:
                results[name].append(load(host, ports[name], 1))
        assert daemon.caught_up().sum("dotnet_exceptions_total") > 100
    untraced = results.pop("untraced")
    row("Service untraced: throughput", [rate for rate, _ in untraced], "requests/s")
    row("Service untraced: p99", [latency for _, latency in untraced], "ms")
    for name, turns in results.items():
        for index, what in enumerate(["throughput", "p99"]):
            shares = [100 * turn[index] / base[index] for turn, base in zip(turns, untraced)]
            row(f"Service with {name}: {what}", shares, "% of untraced")
