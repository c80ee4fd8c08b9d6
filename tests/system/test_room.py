"""The buffers and the ring are sized from what the host has."""

import os
import signal
import time

from harness.app import App, assert_exact
from harness.daemon import Daemon
from harness.doctor import Diagnosis
from harness.hosts import Host, Network
from harness.lttng import await_renewal, bytes_in, sessions, shared_memory_in_use
from harness.room import MIB, Bystander, fill, resize
from harness.waiting import eventually, eventually_passes

EXCEPTIONS = "dotnet_exceptions_total"
# About 40,000 throws, or 5 MB, a second.
A_BUSY_SECOND = "throw=2000 sleep=40 " * 20


def test_six_users_on_a_small_host_are_exact_through_three_renewals(machine):
    resize(machine, "/dev/shm", 64)
    resize(machine, "/run", 50)
    daemon = Daemon(machine).start()
    with Bystander("/dev/shm", "/run"):
        apps = [App(machine, user=user) for user in range(62001, 62007)]
        for family in ("jit", "threads", "contention"):
            earlier = sessions(machine)
            for app in apps:
                app.begin("throw=200 collect=0 sleep=100 " * 25)
            daemon.reload(metrics={family: False})
            await_renewal(machine, earlier)
            for app in apps:
                app.finish()
        scrape = daemon.caught_up()
    for app in apps:
        assert_exact(scrape, app.account, pid=app.pid)
        app.exit()
    assert scrape.gaps() == {}


def test_a_busy_app_never_fills_a_small_run_folder(machine):
    resize(machine, "/run", 50)
    daemon = Daemon(machine).start()
    app = App(machine)
    with Bystander("/run"):
        account = app.do(A_BUSY_SECOND * 12)
        assert daemon.caught_up().sum(EXCEPTIONS) == account["exceptions"]
        assert daemon.scrape().sum("clrtap_read_bytes_total") > 50 * MIB
        # The relay goes on writing while clrtap is away, and nothing trims the ring then.
        daemon.stop(signal.SIGKILL)
        app.do("throw=20000 sleep=20 " * 25)


def test_senders_never_fill_a_small_collector(machine):
    network = Network(machine)
    network.output.mkdir(exist_ok=True)
    machine.run("mount", "-t", "tmpfs", "-o", "size=50m", "tmpfs", network.output)
    collector = Daemon(machine, **network.collector_config).start()
    host = Host(network, "web-1").start_sender()
    eventually(host.is_ready, timeout=30, interval=0.3)
    with Bystander(network.output):
        app = host.app()
        app.do(A_BUSY_SECOND * 12)
        eventually_passes(lambda: assert_exact(collector.scrape(), app.account, host=host.name))
        assert collector.scrape().sum("clrtap_read_bytes_total") > 50 * MIB
        collector.stop(signal.SIGKILL)
        app.do("throw=20000 sleep=20 " * 25)
    machine.run("umount", "--lazy", network.output)


def test_a_collector_trims_its_senders_rings(machine):
    network = Network(machine)
    brief = {"incidents": {"before": "1s", "after": "0s"}}
    collector = Daemon(machine, **network.collector_config, **brief).start()
    host = Host(network, "web-1").start_sender()
    eventually(host.is_ready, timeout=30, interval=0.3)
    account = host.app().do("throw=10000 sleep=20 " * 15)
    eventually(lambda: collector.scrape().sum(EXCEPTIONS) == account["exceptions"])
    assert collector.scrape().sum("clrtap_read_bytes_total") > 15e6
    quiet_size = (2 * os.cpu_count() + 1) * MIB  # Each CPU's newest file stays.
    eventually(lambda: collector.scrape() and bytes_in(network.output) < quiet_size, 40, 0.5)


def test_the_ring_is_shared_among_the_cpus_that_run(machine):
    possible = machine.folder / "possible"
    possible.write_text("0-127\n")
    machine.run("mount", "--bind", possible, "/sys/devices/system/cpu/possible")
    try:
        daemon = Daemon(machine).start()
        app = App(machine)
        daemon.caught_up()
        daemon.stop(signal.SIGKILL)
        account = app.do("throw=1000 sleep=10 " * 300)
        scrape = daemon.start().caught_up()
        assert scrape.sum("clrtap_lost_packets_total") == 0
        assert scrape.sum(EXCEPTIONS) + scrape.sum("clrtap_lost_events_total") >= 300_000
        assert scrape.sum(EXCEPTIONS) <= account["exceptions"]
        diagnosis = Diagnosis(machine)
        assert diagnosis.only() is None and "but 128 are possible" in diagnosis.text
    finally:
        machine.run("umount", "/sys/devices/system/cpu/possible")


def test_the_buffers_of_forty_users_are_freed_once_all_have_left(machine, daemon):
    apps = [App(machine, user=user) for user in range(62001, 62041)]
    time.sleep(5)  # Long enough for a session that has begun with all of them.
    assert shared_memory_in_use() > 600 * MIB
    for app in apps:
        app.do("throw=1")
        app.exit()
    eventually(lambda: shared_memory_in_use() < 20 * MIB, timeout=30)
    scrape = daemon.caught_up()
    assert scrape.sum(EXCEPTIONS) == 40 and scrape.gaps() == {}


def test_the_session_shrinks_as_others_take_the_room(machine):
    resize(machine, "/dev/shm", 400)
    daemon = Daemon(machine).start()
    app = App(machine)
    earlier = sessions(machine)
    filler = fill("/dev/shm", leaving=40 * MIB)
    app.begin("throw=100 sleep=50 " * 60)
    await_renewal(machine, earlier)
    eventually(lambda: shared_memory_in_use() - filler.stat().st_size < 4 * MIB)
    app.finish()
    scrape = daemon.caught_up()
    assert_exact(scrape, app.account)
    assert scrape.gaps() == {}


def test_sizes_in_the_config_that_cannot_fit_are_named_and_counting_goes_on(machine):
    resize(machine, "/dev/shm", 64)
    resize(machine, "/run", 50)
    daemon = Daemon(machine, lttng={"buffer_size": "128MiB", "ring_size": "1GiB"}).start()
    app = App(machine)
    app.do("throw=100")
    assert_exact(daemon.caught_up(), app.account)
    messages = [
        "lttng.buffer_size of 128 MiB does not fit: /dev/shm has 64 MiB",
        "lttng.ring_size of 1024 MiB does not fit: /run/clrtap/relay has 50 MiB",
    ]
    eventually(lambda: all(message in daemon.log() for message in messages))
    diagnosis = Diagnosis(machine, "--config", daemon.config_file)
    assert diagnosis.only("size-too-large") and messages[1] in diagnosis.text
