"""Hosts stream to one relay, and one clrtap beside it reads them all."""

import signal
import time

import pytest
from harness.app import DIES_IN_MID_WRITE, assert_exact, traced
from harness.daemon import Daemon
from harness.hosts import COLLECTOR, Host, Network
from harness.lttng import live_session_commands
from harness.waiting import eventually, eventually_passes


@pytest.fixture
def network(machine):
    return Network(machine)


@pytest.fixture
def collector(machine, network):
    return Daemon(machine, **network.collector_config).start()


def senders(network, *names):
    hosts = [Host(network, name).start_sender() for name in names]
    for host in hosts:
        eventually(host.is_ready, timeout=30, interval=0.3)
    return hosts


def await_exact(collector, host, app, timeout=20):
    labels = {"host": host.name, "app": "Workload", "pid": app.pid}
    eventually_passes(lambda: assert_exact(collector.scrape(), app.account, **labels), timeout, 0.3)


def test_three_hosts_count_exactly_also_after_one_is_cut_off(network, collector):
    hosts = senders(network, "web-1", "web-2", "web-3")
    apps = [host.app() for host in hosts]
    for number, (host, app) in enumerate(zip(hosts, apps), 1):
        app.do(f"throw={number}000 allocate={number}00 collect=2")
        await_exact(collector, host, app)

    hosts[0].plug("down")
    for app in apps:
        app.do("throw=777 collect-often=5")
    for host, app in zip(hosts[1:], apps[1:]):
        await_exact(collector, host, app)
    up = {"web-1": 0, "web-2": 1, "web-3": 1}
    eventually(lambda: collector.scrape().by("host", "clrtap_central_host_up") == up)
    eventually(lambda: not hosts[0].is_ready(), interval=0.5)
    collector.stop(signal.SIGKILL)
    apps[1].do("throw=5")
    collector.start()

    hosts[0].plug("up")
    apps[0].do("throw=1")
    for host, app in zip(hosts, apps):
        await_exact(collector, host, app, timeout=60)
    scrape = collector.scrape()
    assert scrape.gaps() == {}
    stamp = scrape.sum("dotnet_gc_last_collection_timestamp_seconds", host="web-2")
    assert abs(stamp - time.time()) < 120


def test_a_sender_frees_the_buffers_of_users_that_have_left(network, collector):
    (host,) = senders(network, "web-1")
    app = host.app()
    app.do("throw=5")
    await_exact(collector, host, app)
    host.run("chmod", "1777", "/dev/shm")
    for user in range(62001, 62006):
        as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        host.run(*as_user, *traced("throw=1"), env={"HOME": "/nonexistent"})

    def shared_memory():
        return int(host.run("df", "--output=used", "-B1", "/dev/shm").stdout.split()[1])

    assert shared_memory() > 60 * 2**20
    eventually(lambda: app.do("throw=1") and shared_memory() < 40 * 2**20, 40, 0.2)
    await_exact(collector, host, app)
    scrape = collector.scrape()
    assert scrape.sum("dotnet_exceptions_total") == app.account["exceptions"] + 5
    assert scrape.gaps() == {}


def test_a_sender_renews_its_session(machine, network, collector):
    (host,) = senders(network, "web-1")

    def folders():
        return {folder.name for folder in (network.output / "web-1").iterdir()}

    def await_one_new_session(earlier):
        eventually(lambda: len(now := folders()) == 1 and now != earlier, timeout=30)
        eventually(host.is_ready, timeout=30, interval=0.3)

    busy = host.app()
    busy.begin("throw-paced=2000 collect-often=10 " * 30)
    earlier = eventually(folders)
    host.configure(metrics={"jit": False})
    host.sender.send_signal(signal.SIGHUP)
    await_one_new_session(earlier)
    busy.finish()
    await_exact(collector, host, busy)
    assert collector.scrape().gaps() == {}

    earlier = folders()
    host.run(*traced("throw=1"), env=DIES_IN_MID_WRITE, check=False)
    await_one_new_session(earlier)
    after_stall = host.app()
    after_stall.do("throw=9")
    await_exact(collector, host, after_stall)
    assert collector.scrape().gaps() == {"stalled_buffer": 1}

    earlier = folders()
    network.relay.kill()
    network.relay.wait()
    network.start_relay()
    eventually(lambda: folders() - earlier, timeout=30)
    after_restart = host.app()
    after_restart.do("throw=4")
    await_exact(collector, host, after_restart)
    assert collector.scrape().gaps()["session_lost"] == 1


def test_sessions_made_by_hand_are_read_if_they_match(network, collector):
    events = ["GCStart", "GCStart_V2", "ExceptionCatchStart", "RuntimeInf*", "AssemblyLoad_V1"]
    hosts = {
        Host(network, "a"): "by-hand",
        Host(network, "b"): "by-hand",
        Host(network, "c"): "mine",
    }
    apps = {}
    for number, (host, session) in enumerate(hosts.items(), 1):
        for command in live_session_commands(session, events, COLLECTOR):
            host.run("lttng", *command)
        apps[host] = host.app()
        apps[host].do(f"throw={number} collect=1")
    for host in list(hosts)[:2]:
        await_exact(collector, host, apps[host])
    assert set(collector.scrape().by("host", "clrtap_central_host_up")) == {"a", "b"}

    collector.reload(lttng=network.collector_config["lttng"])
    eventually(lambda: not collector.scrape().series("clrtap_central_host_up"))
    collector.reload(**network.collector_config)
    for host in list(hosts)[:2]:
        apps[host].do("throw=10")
        await_exact(collector, host, apps[host])


def test_a_session_without_pids_is_reported(network, collector):
    host = Host(network, "a")
    for command in live_session_commands("by-hand", ["ExceptionCatchStart"], COLLECTOR):
        if command[0] != "add-context":
            host.run("lttng", *command)
    host.app().do("throw=3")
    eventually(
        lambda: collector.scrape().sum("clrtap_dropped_total", reason="malformed_event") == 3
    )
    assert "lacks the vpid context" in collector.log()
