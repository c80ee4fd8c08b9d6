"""The bridge's thread says in its name whether events can arrive, and proves it by a heartbeat."""

import re
import signal
import time

import pytest
from harness.app import App
from harness.bridge import UST, Heartbeats, status_threads, wait_for_status, wait_until_recorded
from harness.lttng import Lttng, lttng, record


@pytest.mark.every_runtime
def test_the_status_follows_the_daemon_and_its_session_and_claims_no_loss(machine):
    app = App(machine, env={"LTTNG_UST_ABORT_ON_CRITICAL": "1"})
    wait_for_status(app.pid, "no-sock")
    Lttng(machine).start("sessiond")
    wait_for_status(app.pid, "no-bufs")
    session = Heartbeats(machine)
    name = wait_until_recorded(app.pid)
    beats = session.wait_for(app.pid, 3)
    assert {(beat.id, beat.missed_since) for beat in beats} == {(name, 0)}
    assert all(beat.time % 5e9 < 0.5e9 for beat in beats[1:])
    lttng(machine, "destroy")
    wait_for_status(app.pid, "no-bufs")
    app.exit()


def test_a_session_without_the_heartbeat_counts_as_a_recording(machine, services):
    record(machine, machine.folder / "trace", "ExceptionCatchStart")
    wait_until_recorded(App(machine).pid)


def test_the_thread_takes_no_signal_and_next_to_no_time(machine, daemon):
    app = App(machine)
    wait_until_recorded(app.pid)
    (thread,) = status_threads(app.pid).values()

    def field(name):
        return re.search(rf"^{name}:\s+(\S+)", (thread / "status").read_text(), re.M)[1]

    def nanoseconds():
        return int((thread / "schedstat").read_text().split()[0])

    blocked = int(field("SigBlk"), 16)
    catchable = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}
    assert all(blocked >> (number - 1) & 1 for number in catchable)
    sleeps, spent = int(field("voluntary_ctxt_switches")), nanoseconds()
    time.sleep(5)
    assert 4 <= int(field("voluntary_ctxt_switches")) - sleeps <= 8
    assert nanoseconds() - spent < 5e6


def test_a_restart_of_the_session_daemon_is_reported_once_there_is_a_session(machine, services):
    first = Heartbeats(machine, "first")
    app = App(machine)
    first.wait_for(app.pid)
    before = time.monotonic_ns()
    services.kill("sessiond")
    wait_for_status(app.pid, "no-sock")
    services.start("sessiond")
    wait_for_status(app.pid, "no-bufs")
    beats = Heartbeats(machine, "second").wait_for(app.pid, 2)
    assert before - 3e9 < beats[0].missed_since < before + 1e9
    assert beats[1].missed_since == 0


def test_an_app_that_was_paused_through_a_new_session_reports_the_loss(machine, services):
    app = App(machine)
    wait_for_status(app.pid, "no-bufs")
    app.process.send_signal(signal.SIGSTOP)
    session = Heartbeats(machine)
    resumed = time.monotonic_ns()
    app.process.send_signal(signal.SIGCONT)
    assert session.wait_for_loss(app.pid).missed_since < resumed
    app.do("throw=7")
    assert session.catches(app.pid) == 7


def test_an_app_without_ust_runs_and_is_recorded_once_it_is_installed(machine, services):
    session = Heartbeats(machine)
    machine.run("mount", "--bind", "/dev/null", UST)
    try:
        app = App(machine)
        wait_for_status(app.pid, "no-ust")
    finally:
        machine.run("umount", "--lazy", UST.resolve())
    wait_until_recorded(app.pid)
    session.wait_for_loss(app.pid)
    app.do("throw=7")
    assert session.catches(app.pid) == 7
    app.exit()


def test_an_app_that_has_lttng_turned_off_gets_no_thread(machine, services):
    on, off = App(machine), App(machine, env={"DOTNET_LTTng": "0"})
    wait_for_status(on.pid, "no-bufs")
    off.do("sleep=1500")
    assert status_threads(off.pid) == {}
