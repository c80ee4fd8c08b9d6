"""Real apps with known rates, for the dashboards to show."""

import socket
import threading
import time

from .daemon import Daemon
from .named import named_app
from .stack import PREFIX
from .waiting import eventually

# What each of the two processes of Shop.Api does in a second.
STEPS = "allocate=10 allocate-large=2 throw=50 contend=2 collect=2"
ALLOCATED, EXCEPTIONS, LOCK_WAITS, INDUCED = 2 * 12 * 2**20, 2 * 50, 2 * 2, 2 * 1


class Shop:
    """Shop.Api has two steady processes and one that has exited. Sick.App is under GC
    pressure, which makes an incident. clrtap has had one gap, and a second host is down."""

    def __init__(self, machine, stack):
        with socket.create_connection(("127.0.0.1", stack.carbon.port)) as line:
            line.sendall(f"{PREFIX}.down.clrtap.self.ready.value 1 {time.time() - 600}\n".encode())
        # `for` gives the backends a past in which there was no incident.
        rule = {"match": {"app": "Sick.App"}, "paused_share_over": "5%", "for": "10s"}
        incidents = {"directory": str(machine.folder / "incidents"), "rules": [rule], "after": "1s"}
        self.daemon = Daemon(machine, graphite=stack.graphite_config, incidents=incidents).start()
        self.steady = [named_app(machine, "Shop.Api", "--diagnostics") for _ in range(2)]
        eventually(lambda: stack.prometheus.value("count(dotnet_process_info)") == 2, timeout=60)
        self.daemon.stop()
        self.daemon.start()

        self.steady[0].do("block-pool=300")
        gone = named_app(machine, "Shop.Api")
        gone.do("retain=150 collect=2")
        self.daemon.caught_up()
        gone.exit()
        named_app(machine, "Sick.App").begin("retain=20 " + "collect=2 sleep=50 " * 3000)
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
