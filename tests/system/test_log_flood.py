"""More different lines than the log takes in a minute."""

import re
import signal

from harness.daemon import Daemon
from harness.diagnostics import SOCKET
from harness.waiting import eventually

PEERS = 250
# Each child is refused in a warning of its own, because that has its pid.
SEND_GARBAGE = f"""
import os, socket
for _ in range({PEERS}):
    if os.fork() == 0:
        peer = socket.socket(socket.AF_UNIX)
        peer.connect("{SOCKET}")
        peer.sendall(b"x" * 100)
        os._exit(0)
    os.wait()
"""


def test_an_error_gets_through_a_flood_of_warnings_and_the_dropped_ones_are_counted(machine):
    daemon = Daemon(machine, diagnostics={"limit_per_user": PEERS}).start()
    machine.run("/usr/bin/python3", "-c", SEND_GARBAGE)
    bad_data = {"reason": "diagnostics_bad_data"}
    eventually(lambda: daemon.scrape().sum("clrtap_dropped_total", **bad_data) == PEERS)

    daemon.configure(no_such_key=1)
    daemon.process.send_signal(signal.SIGHUP)
    eventually(lambda: "error: keeping the old config" in daemon.log(), timeout=10)

    def accounted_for():
        log = daemon.log()
        dropped = re.findall(r"warning: (\d+) lines of this level were dropped", log)
        return log.count("warning: diagnostics of pid") + sum(map(int, dropped))

    eventually(lambda: accounted_for() == PEERS)
    assert daemon.log().count("warning: diagnostics of pid") <= 200
