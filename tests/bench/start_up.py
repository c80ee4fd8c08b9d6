"""From start to ready, and from a restart to having read a full ring."""

import signal
import time

from harness.app import App
from harness.daemon import Daemon
from harness.lttng import Lttng
from measuring import machine, row


def measure(rounds):
    starts, resumes = [], []
    for _ in range(rounds):
        with machine() as host:
            started = time.monotonic()
            Daemon(host).start()
            starts.append(time.monotonic() - started)
    row("Start to ready, with LTTng's daemons", starts, "s")

    with machine() as host:
        daemon = Daemon(host, lttng=Lttng(host).start().config).start()
        app = App(host)
        for _ in range(rounds):
            daemon.stop(signal.SIGKILL)
            app.do("throw=1200000")
            started = time.monotonic()
            daemon.start().caught_up()
            resumes.append(time.monotonic() - started)
    row("Start to caught up, from a full ring", resumes, "s")
