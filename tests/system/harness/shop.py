"""Real apps with known rates, through clrtap, into real Prometheus and Graphite."""

import socket
import threading
import time

from .backends import Carbon, Prometheus
from .daemon import Daemon
from .grafana import GraphiteBoard, PrometheusBoard
from .graphite_web import GraphiteWeb
from .named import named_app
from .rules import quickened_rules
from .waiting import eventually

PREFIX = "acme.dotnet"  # Two nodes, to catch a query that counts them from the left.
SCRAPED, UNREACHABLE = "127.0.0.1:10464", "127.0.0.1:10465"

# What each of the two processes of Shop.Api does in a second.
STEPS = "allocate=10 allocate-large=2 throw=50 contend=2 collect=2"
ALLOCATED, EXCEPTIONS, LOCK_WAITS, INDUCED = 2 * 12 * 2**20, 2 * 50, 2 * 2, 2 * 1


class Shop:
    """Shop.Api has two steady processes and one that has exited. Sick is under GC pressure.
    clrtap has had one gap, and a second host is down."""

    def __init__(self, machine):
        # The second job stands for a central collector, whose series have `host`.
        jobs = [
            {"job_name": "clrtap", "static_configs": [{"targets": [SCRAPED, UNREACHABLE]}]},
            {
                "job_name": "central",
                "static_configs": [{"targets": [SCRAPED], "labels": {"host": "web-02"}}],
            },
        ]
        rules = quickened_rules(machine.folder, seconds_a_minute=2)
        self.prometheus = Prometheus(machine, scrape_configs=jobs, rule_files=rules)
        carbon = Carbon(machine).start()
        self.graphite = GraphiteWeb(machine, carbon)
        with socket.create_connection(("127.0.0.1", carbon.port)) as line:
            line.sendall(f"{PREFIX}.down.clrtap.self.ready.value 1 {time.time() - 600}\n".encode())

        graphite = {"address": carbon.address, "interval": "1s", "window": "10s", "by_name": True}
        self.daemon = Daemon(machine, graphite=graphite | {"prefix": PREFIX, "host": "web-01"})
        self.daemon.start()
        self.steady = [named_app(machine, "Shop.Api") for _ in range(2)]
        scraped = "count(dotnet_process_info)"
        eventually(lambda: self.prometheus.value(scraped) == 2 * len(jobs), timeout=60)
        self.daemon.stop()
        self.daemon.start()

        gone = named_app(machine, "Shop.Api")
        gone.do("retain=150 collect=2")
        self.daemon.caught_up()
        gone.exit()
        named_app(machine, "Sick").begin("retain=20 " + "collect=2 sleep=50 " * 3000)
        self.stopping = threading.Event()
        self.pacer = threading.Thread(target=self._keep_pace)
        self.pacer.start()

    def _keep_pace(self):
        """By the clock, so that the rates hold on a busy machine."""
        due = time.monotonic()
        while not self.stopping.wait(due - time.monotonic()):
            for app in self.steady:
                app.do(STEPS)
            due += 1

    def stop(self):
        self.stopping.set()
        self.pacer.join()

    def board(self, backend, name):
        if backend == "graphite":
            return GraphiteBoard(name, self.graphite, prefix=PREFIX, app="Shop_Api")
        job = {"prometheus": "clrtap", "central": "central"}[backend]
        variables = {"job": job, "app": "Shop.Api", "__rate_interval": "10s"}
        return PrometheusBoard(name, self.prometheus, **variables)
