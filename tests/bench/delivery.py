"""How many events get through on the default settings, and how soon."""

import random
import re
import statistics
import time

from harness.app import App
from harness.daemon import Daemon
from measuring import machine, row


def measure_rate(rounds):
    rates, lost = [], []
    with machine() as host:
        daemon = Daemon(host).start()
        apps = [App(host), App(host)]
        before = daemon.caught_up()
        for _ in range(rounds):
            started = time.monotonic()
            for app in apps:
                app.begin("throw=2000000")
            emitted = sum(app.finish()["exceptions"] for app in apps)
            seconds = time.monotonic() - started
            after = daemon.caught_up()
            rates.append(
                (after.sum("clrtap_events_total") - before.sum("clrtap_events_total")) / seconds
            )
            lost.append(emitted - after.sum("dotnet_exceptions_total") - sum(lost))
            before = after
    row("Two apps throwing as fast as they can: rate", rates, "events/s")
    row("The same: lost", lost, "events")


def measure_delay(rounds):
    delays = []
    pauses = random.Random(1)
    with machine() as host:
        daemon = Daemon(host).start()
        app = App(host)
        for _ in range(20 * rounds):
            time.sleep(pauses.uniform(0, 0.25))
            started = time.monotonic()
            wanted = re.compile(
                rf"^dotnet_exceptions_total.* {app.do('throw=1')['exceptions']}$", re.M
            )
            while not wanted.search(daemon.get("/metrics")[1].decode()):
                time.sleep(0.005)
            delays.append(time.monotonic() - started)
    row("From event to /metrics", delays, "s")
    row("The same: p99", [statistics.quantiles(delays, n=100, method="inclusive")[98]], "s")


def measure(rounds):
    measure_rate(rounds)
    measure_delay(rounds)
