"""More events come than there is room for."""

import os
import signal
import subprocess
import time

from harness.app import App, traced
from harness.daemon import STATE, Daemon
from harness.lttng import bytes_in
from harness.waiting import eventually

ONLY_EXCEPTIONS = dict.fromkeys(
    ["gc", "allocation", "allocation_by_type", "jit", "threads", "thread_pool", "contention"], False
)


def one_cpu():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def test_counted_plus_lost_equals_emitted_when_buffers_overflow(machine):
    small = {"buffer_size": "64KiB", "stall_timeout": "1m"}
    daemon = Daemon(machine, lttng=small, metrics=ONLY_EXCEPTIONS).start()
    app = App(machine, preexec_fn=one_cpu)
    app.do("throw=1")
    daemon.caught_up()
    consumer = next(pid for pid, name in machine.processes().items() if name == "lttng-consumerd")
    time.sleep(5.3 - time.monotonic() % 5)  # So that no heartbeat is among the lost events.
    os.kill(consumer, signal.SIGSTOP)
    app.do("throw=30000")
    os.kill(consumer, signal.SIGCONT)
    daemon.caught_up()
    account = app.do("throw=1")  # LTTng reports a loss with the stream's next packet.
    scrape = daemon.caught_up()
    lost = scrape.sum("clrtap_lost_events_total")
    assert lost > 20000
    assert scrape.sum("dotnet_exceptions_total") + lost == account["exceptions"]
    assert list(scrape.gaps()) == ["buffer_overflow"]


def test_away_for_longer_than_the_ring_holds(machine, services):
    daemon = Daemon(machine, lttng=services.config | {"ring_size": "1MiB", "buffer_size": "2MiB"})
    daemon.start()
    app = App(machine, preexec_fn=one_cpu)
    app.do("collect=0")
    daemon.caught_up()
    daemon.stop()
    account = app.do("throw=3000 collect=0 sleep=20 " * 40)
    assert bytes_in(services.output) < (os.cpu_count() * 0.7 + 0.5) * 2**20
    scrape = daemon.start().caught_up()
    assert scrape.gaps()["ring_overrun"] == 1 and scrape.sum("clrtap_lost_packets_total") > 50
    assert 0 < scrape.sum("dotnet_exceptions_total") < account["exceptions"] / 2
    # The runtime numbers its collections, so for those the loss is known.
    missed = scrape.sum("dotnet_gc_missed_collections_total")
    counted = scrape.sum("dotnet_gc_collections_total")
    assert counted + missed == account["gen0"] + account["gen1"] + account["gen2"]
    assert scrape.sum("dotnet_gc_pause_duration_seconds_count") <= counted


def test_the_ring_wraps_many_times_under_a_reader_that_keeps_up(machine):
    daemon = Daemon(machine, lttng={"ring_size": f"{4 * os.cpu_count()}MiB"}).start()
    account = App(machine, preexec_fn=one_cpu).do("throw=2000 sleep=40 " * 80)
    scrape = daemon.caught_up()
    assert scrape.sum("clrtap_read_bytes_total") > 3 * bytes_in(STATE / "relay") / os.cpu_count()
    assert scrape.sum("dotnet_exceptions_total") == account["exceptions"]


def test_the_state_folder_fills_and_is_freed(machine):
    STATE.mkdir()
    machine.run("mount", "-t", "tmpfs", "-o", "size=20m,mode=700", "tmpfs", STATE)
    daemon = Daemon(machine).start()
    app = App(machine)
    subprocess.run(["dd", "if=/dev/zero", f"of={STATE}/filler", "bs=64k"], capture_output=True)
    eventually(lambda: app.do("throw=500") and daemon.scrape().gaps())
    eventually(lambda: "the state folder /run/clrtap is full" in daemon.log())
    assert daemon.scrape().sum("clrtap_dropped_total", reason="checkpoint_write_failed") > 0
    (STATE / "filler").unlink()

    def a_new_app_counts_exactly():
        new = App(machine)
        new.do("throw=123")
        counted = daemon.caught_up().sum("dotnet_exceptions_total", pid=new.pid)
        assert counted <= 123
        return counted == 123

    eventually(a_new_app_counts_exactly, timeout=30)


def test_past_the_process_limit_the_exited_go_and_then_events_are_dropped(machine):
    daemon = Daemon(machine, processes={"limit": 2}).start()
    machine.run(*traced("throw=1"))
    daemon.caught_up()
    apps = []
    for _ in range(3):
        apps.append(App(machine))
        scrape = daemon.caught_up()
    assert set(scrape.by("pid", "dotnet_exceptions_total")) == {str(app.pid) for app in apps[:2]}
    assert scrape.sum("clrtap_dropped_total", reason="process_limit") > 0
