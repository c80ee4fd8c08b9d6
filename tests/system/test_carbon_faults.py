"""Carbon is away or unwell, or the wall clock steps. With a point a second, a few seconds here are
as many flushes as a minute or two by default; tests/bench/soak.py has the ten-minute outage."""

import collections
import contextlib
import glob
import signal
import socket
import socketserver
import threading
import time

import pytest
from harness.app import App
from harness.backends import Carbon
from harness.daemon import Daemon
from harness.waiting import eventually

EVENTS = "dotnet.*.clrtap.self.events.total"


def start(machine, address="127.0.0.1:2003", env=None, **graphite):
    return Daemon(
        machine, env=env, graphite={"address": address, "interval": "1s"} | graphite
    ).start()


def faked_clock(offset_file):
    """The environment of a program whose clocks are ahead by what the file says."""
    return {
        "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
        "FAKETIME_TIMESTAMP_FILE": str(offset_file),
        "FAKETIME_NO_CACHE": "1",
    }


def assert_no_hole(carbon, since):
    until = int(time.time())
    eventually(lambda: set(range(int(since) + 1, until)) <= set(carbon.points(EVENTS)), 40, 0.5)


@pytest.mark.parametrize("fault", ["down", "hung-then-killed"])
def test_an_outage_leaves_no_hole(machine, fault):
    carbon = Carbon(machine).start()
    daemon = start(machine)
    since = time.time()
    eventually(lambda: carbon.points(EVENTS))
    # A hung carbon's kernel goes on taking points, and loses them when it is killed.
    carbon.stop() if fault == "down" else carbon.process.send_signal(signal.SIGSTOP)
    App(machine).do("throw=50 sleep=4000")
    assert daemon.caught_up().sum("dotnet_exceptions_total") == 50
    carbon.stop(signal.SIGKILL)
    carbon.start()
    assert_no_hole(carbon, since)
    assert daemon.scrape().sum("clrtap_dropped_total", reason="graphite_queue_full") == 0


def test_a_half_closed_peer_loses_nothing(machine):
    with socket.create_server(("127.0.0.1", 2003)) as listener:
        daemon = start(machine)
        since = time.time()
        peer, _ = listener.accept()
    with peer:
        peer.shutdown(socket.SHUT_WR)
        eventually(lambda: daemon.scrape().sum("clrtap_graphite_errors_total") > 0)
        assert_no_hole(Carbon(machine).start(), since)


def test_a_peer_that_never_reads_delays_nothing_and_overflow_drops_the_oldest(machine):
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        listener.bind(("127.0.0.1", 2003))
        listener.listen()
        machine.run("sysctl", "net.ipv4.tcp_wmem=4096 4096 4096")
        daemon = start(machine, queue_size="40KiB")
        since = time.time()
        app = App(machine)
        eventually(
            lambda: daemon.scrape().sum("clrtap_dropped_total", reason="graphite_queue_full"), 30
        )
        app.do("throw=50")
        scrape = daemon.caught_up()
        assert scrape.sum("dotnet_exceptions_total") == 50
        assert scrape.sum("clrtap_graphite_queue_bytes") <= 40 * 1024
    carbon = Carbon(machine).start()
    eventually(lambda: carbon.last("dotnet.*.Workload.0.exceptions.total") == 50)
    assert min(carbon.points(EVENTS)) > since + 1


def test_a_peer_that_closes_idle_connections_does_not_get_the_history_each_time(machine):
    stamps = []
    with socket.create_server(("127.0.0.1", 2003)) as listener:
        start(machine)
        while len(set(stamps)) < 6:
            with listener.accept()[0] as peer, contextlib.suppress(TimeoutError):
                peer.settimeout(0.4)
                for line in peer.makefile():
                    stamps += line.split()[2:] if ".self.events.total" in line else []
    assert len(stamps) <= 9


class PeerThatNeverCloses(socketserver.ThreadingTCPServer):
    """Reads all that it is sent. Real carbon closes when its client does."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 2003), None)
        self.arrivals = collections.defaultdict(list)  # The times, by stamp.
        self.connections = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def process_request_thread(self, connection, _address):
        self.connections.append(connection)
        for line in connection.makefile():
            if ".self.events.total" in line and line.endswith("\n"):
                self.arrivals[int(line.split()[2])].append(time.time())

    def await_new_points(self, count):
        earlier = len(self.arrivals)
        eventually(lambda: len(self.arrivals) >= earlier + count, timeout=count + 60)

    def server_close(self):
        self.shutdown()
        super().server_close()


def test_a_peer_that_never_closes_gets_new_points_on_time(machine):
    # A first failure makes clrtap ask for confirmation at once, and not after a minute.
    daemon = start(machine)
    eventually(lambda: daemon.scrape().sum("clrtap_graphite_errors_total") > 0)
    with PeerThatNeverCloses() as peer:
        peer.await_new_points(38)  # clrtap waits 30 s for a peer to close.
        daemon.stop()
    assert max(times[0] - stamp for stamp, times in peer.arrivals.items()) < 15
    assert max(map(len, peer.arrivals.values())) == 2 and len(peer.connections) == 2


def test_a_peer_that_never_closes_gets_no_point_more_than_twice_in_hours(machine):
    offset = machine.folder / "offset"
    offset.write_text("+0")
    graphite = {"address": "127.0.0.1", "interval": "1s"}
    daemon = Daemon(
        machine, env=faked_clock(offset), graphite=graphite, lttng={"start_daemons": False}
    )
    with PeerThatNeverCloses() as peer:
        daemon.start(ready=False)
        # Our close, the end of the wait for the peer's, the hour after it, and the same again.
        for seconds in (70, 110, 500, 900, 3800, 3900):
            peer.await_new_points(2)
            (machine.folder / "next").write_text(f"+{seconds}")
            (machine.folder / "next").rename(offset)
        eventually(lambda: len(peer.connections) == 3)
        peer.await_new_points(3)
        daemon.stop()
    assert max(map(len, peer.arrivals.values())) == 2


def test_carbon_moves_to_another_address(machine):
    hosts = machine.folder / "hosts"
    hosts.write_text("127.0.0.9 carbon.test\n")
    machine.run("mount", "--bind", hosts, "/etc/hosts")
    try:
        daemon = start(machine, "carbon.test:2003")
        since = time.time()
        carbon = Carbon(machine).start()
        eventually(lambda: daemon.scrape().sum("clrtap_graphite_errors_total") > 1)
        hosts.write_text("127.0.0.1 carbon.test\n")
        assert_no_hole(carbon, since)
    finally:
        machine.run("umount", "/etc/hosts")


@pytest.mark.parametrize("step", [-600, 3600])
def test_a_step_of_the_wall_clock_changes_no_duration_or_rate(machine, services, step):
    offset = machine.folder / "offset"
    offset.write_text("+0")
    fake_clock = faked_clock(offset) | {"FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    with socket.create_server(("127.0.0.1", 2003)) as listener:
        graphite = {"address": "127.0.0.1", "interval": "1s", "window": "2s"}
        daemon = Daemon(machine, env=fake_clock, graphite=graphite, lttng=services.config).start()
        app = App(machine)
        app.begin("throw=100 collect=0 sleep=100 " * 70)
        lines = listener.accept()[0].makefile()
    time.sleep(2.5)
    offset.write_text(f"{step:+}")
    rates = []
    while len(rates) < 3:
        path, value, stamp = lines.readline().split()
        if path.endswith(".exceptions.per_second") and abs(int(stamp) - time.time() - step) < 5:
            rates.append(float(value))
    account = app.finish()
    assert all(200 < rate <= 1100 for rate in rates), rates
    scrape = daemon.caught_up()
    assert scrape.sum("dotnet_exceptions_total") == account["exceptions"]
    assert 0 < scrape.sum("dotnet_gc_pause_time_seconds_total") < 5
    assert "the wall clock has stepped" in daemon.log()
