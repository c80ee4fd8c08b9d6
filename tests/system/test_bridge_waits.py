"""A hung daemon adds at most 0.5 s to an app's start or exit, and a busy one loses nothing."""

import contextlib
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import pytest
from harness.app import App, traced
from harness.bridge import Heartbeats, wait_for_status, wait_until_recorded
from harness.lttng import live_session_commands, lttng
from harness.machine import ALICE, BOB, libc
from harness.waiting import eventually

LIMIT, LONGEST_WAIT = 0.5, 2.9


def favour(pid):
    """Keeps the machine's other work out of a timing."""
    for task in Path(f"/proc/{pid}/task").iterdir():
        os.setpriority(os.PRIO_PROCESS, int(task.name), -15)


def seconds_to_run(machine, user=0, **options):
    command = [
        "nice",
        "-n",
        "-15",
        "setpriv",
        f"--reuid={user}",
        f"--regid={user}",
        "--clear-groups",
    ]
    started = time.monotonic()
    machine.run(*command, *traced(), **options)
    return time.monotonic() - started


def delay(machine, **options):
    """What tracing adds to a run of an app that does nothing."""
    untraced = seconds_to_run(machine, env={"DOTNET_LTTng": "0"}, **options)
    return seconds_to_run(machine, **options) - untraced


def assert_brief_delays(machine, **options):
    delays = [delay(machine, **options) for _ in range(5)]
    print("delays:", delays)
    # A loaded machine may hold up any one run, but not by as long as UST would.
    assert median(delays) < LIMIT and max(delays) < 2


def consumer_of(machine):
    (pid,) = [pid for pid, name in machine.processes().items() if name == "lttng-consumerd"]
    return pid


def stop_consumer(machine):
    pid = consumer_of(machine)
    machine.run("kill", "-STOP", pid)
    return pid


@pytest.mark.parametrize("hung", ["sessiond", "consumerd", "relayd"])
def test_a_hung_daemon_hardly_delays_an_app_which_is_recorded_afterwards(machine, services, hung):
    session = Heartbeats(machine)
    for command in live_session_commands("live", ["ExceptionCatchStart"]):
        lttng(machine, *command)
    machine.run(*traced(), user=BOB)
    if hung == "consumerd":
        pid = stop_consumer(machine)
    else:
        pid = services.daemons[hung].pid
        services.signal(hung, signal.SIGSTOP)

    # The daemons are needed for a user's first app.
    assert_brief_delays(machine, user=ALICE)
    app = App(machine, user=ALICE)
    wait_for_status(app.pid, "waiting")
    machine.run("kill", "-CONT", pid)
    wait_until_recorded(app.pid)
    session.wait_for_loss(app.pid)
    app.do("throw=100")
    assert session.catches(app.pid) == 100
    app.exit()


@pytest.mark.parametrize("hung", ["sessiond", "consumerd"])
def test_the_hundredth_app_of_a_hang_waits_no_longer(machine, services, hung):
    Heartbeats(machine)
    machine.run(*traced(), user=BOB)
    if hung == "consumerd":
        stop_consumer(machine)
    else:
        services.signal(hung, signal.SIGSTOP)
    for _ in range(10):
        for app in [machine.start(*traced(), user=ALICE) for _ in range(10)]:
            assert app.wait(timeout=60) == 0
    assert_brief_delays(machine, user=ALICE)


def test_apps_that_keep_starting_in_a_hang_do_not_keep_each_other_waiting(machine, services):
    Heartbeats(machine)
    machine.run(*traced(), user=BOB)
    stop_consumer(machine)
    machine.start("sh", "-c", 'while sleep 0.2; do "$@" & done', "-", *traced(), user=ALICE)
    assert_brief_delays(machine, user=ALICE)


def test_paused_apps_that_block_the_session_daemon_hardly_delay_another(machine, services):
    for app in [App(machine) for _ in range(8)]:
        app.process.send_signal(signal.SIGSTOP)
    start = start_a_session(machine)
    assert_brief_delays(machine)
    assert start.poll() is None


@contextlib.contextmanager
def requests_unanswered(services):
    """Halts the one thread of the session daemon that registers the apps' events."""
    tasks = Path(f"/proc/{services.daemons['sessiond'].pid}/task").iterdir()
    (thread,) = [int(t.name) for t in tasks if "Application not" in (t / "comm").read_text()]
    seize, interrupt, detach, any_thread = 0x4206, 0x4207, 17, 0x40000000
    assert libc.ptrace(seize, thread, None, None) == libc.ptrace(interrupt, thread, None, None) == 0
    os.waitpid(thread, any_thread)
    try:
        yield
    finally:
        libc.ptrace(detach, thread, None, None)


def start_a_session(machine):
    lttng(machine, "create", "new", "--snapshot", "--no-output")
    lttng(machine, "enable-event", "-u", "DotNETRuntime:ExceptionCatchStart")
    start = machine.start("lttng", "start", stdout=subprocess.DEVNULL)
    time.sleep(1)
    assert start.poll() is None
    return start


def test_an_app_ends_promptly_while_ust_waits_for_an_answer(machine, services):
    app = App(machine)
    favour(app.pid)
    with requests_unanswered(services):
        start_a_session(machine)
        started = time.monotonic()
        app.exit()
        print("exit:", time.monotonic() - started)
        assert time.monotonic() - started < 2 * LIMIT


def test_an_app_whose_request_has_timed_out_connects_again(machine, services):
    app = App(machine)
    with requests_unanswered(services):
        start_a_session(machine)
        time.sleep(3)
    session = Heartbeats(machine)
    eventually(lambda: app.do("throw=1") and session.catches(app.pid) > 0, 30, 0.5)
    before = session.catches(app.pid)
    app.do("throw=100")
    assert session.catches(app.pid) == before + 100


def test_fifty_brief_apps_that_start_at_once_are_counted_exactly(machine, daemon):
    def run(number):
        started = time.monotonic()
        app = machine.start(*traced("throw=20"), user=ALICE + number % 3)
        assert app.wait(timeout=100) == 0
        return app.pid, time.monotonic() - started

    favour(daemon.embedded("lttng-sessiond"))
    with ThreadPoolExecutor(50) as pool:
        seconds = dict(pool.map(run, range(50)))
    counted = daemon.caught_up().by("pid", "dotnet_exceptions_total")
    # No app waits longer than LONGEST_WAIT, so an overloaded machine may lose the slowest.
    in_time = [pid for pid in seconds if seconds[pid] < LONGEST_WAIT]
    print("in time:", len(in_time), "slowest:", max(seconds.values()))
    assert {counted.get(str(pid)) for pid in in_time} <= {20}
    assert list(counted.values()).count(20) >= 25


def test_a_users_first_app_waits_while_large_buffers_are_made(machine, services):
    # About 256 MB in all, however many CPUs there are.
    size = f"--subbuf-size={max(1, 32 // os.cpu_count())}M"
    lttng(machine, "create", "large", f"--output={machine.folder}/large")
    lttng(machine, "enable-channel", "-u", size, "--num-subbuf=8", "channel")
    lttng(machine, "enable-event", "-u", "-c", "channel", "DotNETRuntime:ExceptionCatchStart")
    lttng(machine, "start")
    favour(consumer_of(machine))
    started = time.monotonic()
    machine.run(*traced("throw=20"), user=ALICE)
    seconds = time.monotonic() - started
    print("seconds:", seconds)
    lttng(machine, "destroy")
    trace = machine.run("babeltrace2", machine.folder / "large", check=False).stdout
    assert trace.count("ExceptionCatchStart") == 20 or seconds > LONGEST_WAIT


@pytest.mark.every_runtime
def test_apps_end_cleanly_while_their_threads_fire_events(machine, daemon):
    for _ in range(10):
        command = traced("throw-in-background=4", "sleep=30")
        assert [app.wait(60) for app in [machine.start(*command) for _ in range(4)]] == [0] * 4


def test_starting_children_does_not_disturb_the_recording(machine, services):
    session = Heartbeats(machine)
    app = App(machine)
    app.do("throw=50 start-children=200 throw=50")
    assert session.catches(app.pid) == 100
    assert {beat.missed_since for beat in session.wait_for(app.pid, 2)} == {0}
