"""Each interface at 200 and 2,000 processes. They are real apps that have exited, and whose series
are kept; one more throws 10,000 times a second meanwhile."""

import re
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

from harness.app import App, traced
from harness.backends import Prometheus
from harness.daemon import Daemon
from harness.lttng import Lttng
from harness.machine import CLRTAP
from harness.waiting import eventually
from measuring import cpu_seconds, machine, memory_bytes, row

STEPS = ["throw=3", "rethrow=1", "allocate=1", "allocate-types=8", "collect=0", "collect=2"]


def seconds_for(action, rounds):
    times = []
    for _ in range(rounds):
        started = time.monotonic()
        action()
        times.append(time.monotonic() - started)
    return times


def flush(daemon, config):
    """CPU seconds and points. An exited process is written once, so this can be measured once."""
    with socket.create_server(("127.0.0.1", 2003)) as listener:
        before = cpu_seconds(daemon.process.pid)
        daemon.configure(**config, graphite={"address": "127.0.0.1", "interval": "1s"})
        daemon.process.send_signal(signal.SIGHUP)
        with listener.accept()[0] as carbon:
            for points, line in enumerate(carbon.makefile("rb")):
                if b".clrtap.self." in line:
                    return cpu_seconds(daemon.process.pid) - before, points


def prometheus_bytes_per_series(host):
    prometheus = Prometheus(host, scraping={"scrape_interval": "5s", "scrape_timeout": "5s"})
    eventually(lambda: prometheus.value("sum_over_time(up[1m])") >= 2, timeout=60, interval=1)
    pid = next(pid for pid, name in host.processes().items() if name == "prometheus")
    return memory_bytes(pid) / prometheus.value("scrape_samples_scraped")


def measure(rounds):
    for count in (200, 2000):
        with machine() as host:
            config = {"lttng": Lttng(host).start().config, "processes": {"keep_exited": "1h"}}
            daemon = Daemon(host, **config).start()
            with ThreadPoolExecutor(3) as pool:
                list(pool.map(lambda _: host.run(*traced(*STEPS)), range(count)))
            busy = App(host)
            busy.begin("throw-paced=60000")
            time.sleep(1)

            def scrape():
                assert daemon.get("/metrics", **{"Accept-Encoding": "gzip"})[0] == 200

            def restart():
                daemon.stop(signal.SIGKILL)
                daemon.start()

            at = f"{count:,} processes"
            series = daemon.get("/metrics")[1].count(b"\ndotnet_")
            row(f"{at}: scrape of {series:,} series", seconds_for(scrape, rounds), "s")
            row(
                f"{at}: `top --once`",
                seconds_for(lambda: host.run(CLRTAP, "top", "--once"), rounds),
                "s",
            )
            row(
                f"{at}: `doctor`",
                seconds_for(lambda: host.run(CLRTAP, "doctor", check=False), 1),
                "s",
            )
            page = seconds_for(lambda: daemon.get("/api/processes"), rounds)
            row(f"{at}: the page's data", page, "s")
            row(f"{at}: RSS", [memory_bytes(daemon.process.pid) / 1e6], "MB")
            row(f"{at}: kill to ready", seconds_for(restart, rounds), "s")
            seconds, points = flush(daemon, config)
            row(f"{at}: CPU for a Graphite flush of {points:,} points", [seconds], "s")
            thrown = busy.finish()["exceptions"]
            time.sleep(2)  # Parsing the whole page in Python would take far longer.
            line = rb'\ndotnet_exceptions_total\{[^}]*pid="%d"\} (\d+)' % busy.pid
            counted = int(re.search(line, daemon.get("/metrics")[1])[1])
            row(f"{at}: lost meanwhile", [thrown - counted], "events")
            if count == 2000:
                row(
                    f"{at}: Prometheus's RSS", [prometheus_bytes_per_series(host)], "bytes a series"
                )
