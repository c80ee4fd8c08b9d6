"""Carbon is away or unwell, or the wall clock steps. With a point a second, a few seconds here are
as many flushes as a minute or two by default; tests/bench/soak.py has the ten-minute outage."""

import contextlib
import glob
import signal
import socket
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
    fake_clock = {
        "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }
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
