"""An app whose events cannot arrive gives a gap, a log line and a finding, and is healed."""

import os
import signal
import time

import pytest
from harness.app import WITHOUT_TIERING, App, assert_exact, traced
from harness.bridge import WAIT_FILE, wait_until_recorded
from harness.daemon import Daemon
from harness.doctor import Diagnosis
from harness.lttng import await_renewal, lttng, record, sessions
from harness.machine import ALICE, BOB, DOTNET
from harness.room import MIB, fill, resize
from harness.waiting import eventually

EXCEPTIONS = "dotnet_exceptions_total"


def assert_counted_within(seconds, daemon, app):
    def counted():
        return sum(one.value for one in daemon.scrape().series(EXCEPTIONS, pid=app.pid))

    before = counted()
    eventually(lambda: app.do("throw=1") and counted() > before, seconds, 0.3)
    daemon.caught_up()
    settled = counted()
    app.do("throw=100")
    daemon.caught_up()
    assert counted() == settled + 100
    eventually(lambda: daemon.is_ready() and daemon.scrape().sum("clrtap_silent_processes") == 0)


def await_silence(daemon, app, cause, timeout=20):
    line = f"the events of Workload (pid {app.pid}) cannot arrive: {cause}"
    eventually(lambda: line in daemon.log(), timeout)
    assert daemon.scrape().sum("clrtap_silent_processes") == 1


def test_idle_paused_and_brief_apps_are_not_silent(machine, daemon):
    idle, paused = App(machine, user=ALICE), App(machine, user=BOB)
    os.kill(paused.pid, signal.SIGSTOP)
    for _ in range(17):
        machine.run(*traced("throw=1"))
        time.sleep(1)
    os.kill(paused.pid, signal.SIGCONT)
    time.sleep(3)
    scrape = daemon.caught_up()
    assert scrape.gaps() == {} and scrape.sum("clrtap_silent_processes") == 0
    assert f"heard {idle.pid}\n".encode() in daemon.get("/-/delivery")[1]


def test_a_user_who_came_while_dev_shm_was_full_is_counted_once_there_is_room(machine, daemon):
    resize(machine, "/dev/shm", 256)
    healthy = App(machine, user=BOB)
    filler = fill("/dev/shm", leaving=64 * 1024)
    app = App(machine, user=ALICE)
    await_silence(daemon, app, "LTTng has made no buffers for its user")
    assert b"/dev/shm has no room" in daemon.get("/-/ready")[1]
    diagnosis = Diagnosis(machine)
    diagnosis.only("not-ready", "shm-full", "no-buffers")
    assert "restart it" not in diagnosis.text

    healthy.begin("throw=100 sleep=100 " * 40)
    filler.unlink()
    assert_counted_within(15, daemon, app)
    healthy.finish()
    scrape = daemon.caught_up()
    assert_exact(scrape, healthy.account, pid=healthy.pid)
    assert scrape.gaps() == {"no_buffers": 1}


def test_a_user_whose_first_app_found_too_little_room_for_a_moment_is_healed(machine, daemon):
    resize(machine, "/dev/shm", 256)
    daemon.process.send_signal(signal.SIGSTOP)  # So that it sees neither the shortage nor the app.
    filler = fill("/dev/shm", leaving=4 * MIB)
    machine.run(*traced("throw=1"), user=ALICE)
    filler.unlink()
    daemon.process.send_signal(signal.SIGCONT)

    def a_brief_app_is_counted():
        machine.run(*traced("throw=1"), user=ALICE)
        return daemon.scrape().sum(EXCEPTIONS)

    eventually(a_brief_app_is_counted, timeout=15, interval=0.5)
    assert daemon.scrape().gaps() == {"no_buffers": 1}
    assert "could not make a user's buffers" in daemon.log()


def test_an_app_that_only_another_session_records_is_found_by_its_heartbeats(machine, daemon):
    earlier = sessions(machine)
    record(machine, machine.folder / "trace", "ExceptionCatchStart")
    app = App(machine, user=ALICE)
    paused = App(machine, user=BOB)  # It holds up the cure, so that doctor can see the fault.
    lttng(machine, "track", "-u", f"--vuid={BOB}", "-s", *earlier)
    os.kill(paused.pid, signal.SIGSTOP)
    wait_until_recorded(app.pid)
    await_silence(daemon, app, "it writes them, but none reaches clrtap", timeout=30)
    eventually(lambda: "while these are paused" in daemon.log())
    Diagnosis(machine).only("not-ready", "not-delivered", "paused")
    os.kill(paused.pid, signal.SIGCONT)
    assert_counted_within(15, daemon, app)
    assert daemon.scrape().gaps() == {"silent_process": 1}


def test_an_app_that_is_out_of_descriptors_in_a_renewal_is_a_gap(machine, daemon):
    app = App(machine, ["prlimit", "--nofile=4096", *traced("serve")], env=WITHOUT_TIERING)
    app.do("throw=1 use-descriptors=0")
    earlier = sessions(machine)
    daemon.reload(metrics={"jit": False})
    await_renewal(machine, earlier)
    await_silence(daemon, app, "it is out of file descriptors")
    assert Diagnosis(machine).only("out-of-descriptors").startswith("prlimit")
    assert daemon.is_ready()  # Other apps would be seen in full.
    app.do("throw=100 free-descriptors")
    assert_counted_within(20, daemon, app)
    assert daemon.scrape().gaps() == {"silent_process": 1}


def test_an_app_that_starts_with_its_own_dev_shm_full_is_a_gap(machine, daemon):
    script = 'mount -t tmpfs -o size=4k x /dev/shm; echo >/dev/shm/filler; exec "$@"'
    app = App(machine, ["unshare", "--mount", "sh", "-ec", script, "-", *traced("serve")])
    await_silence(daemon, app, "its /dev/shm is full")
    Diagnosis(machine).only("app-shm-full")
    os.unlink(f"/proc/{app.pid}/root/dev/shm/filler")
    machine.run("nsenter", "-t", app.pid, "--mount", "mount", "-o", "remount,size=1m", "/dev/shm")
    assert_counted_within(20, daemon, app)
    assert daemon.scrape().gaps() == {"silent_process": 1}


def test_an_unknown_runtime_is_a_gap_and_no_restart_is_advised(machine, daemon):
    for library in DOTNET.parent.glob("shared/*/*/libcoreclr.so"):
        changed = machine.folder / f"runtime-{library.parent.name}"
        first = b"DotNETRuntime:GCStart\0"
        changed.write_bytes(library.read_bytes().replace(first, b"DotNETRuntime:GCBegin\0"))
        machine.run("mount", "--bind", changed, library)
    earlier = sessions(machine)
    await_silence(daemon, App(machine), "this release of clrtap does not know its version of .NET")
    assert Diagnosis(machine).only("runtime-unknown").startswith("upgrade clrtap")
    assert daemon.scrape().gaps() == {"silent_process": 1} and sessions(machine) == earlier


def test_a_daemon_without_privilege_finds_another_users_silent_app(machine, services):
    daemon = Daemon(machine, user=BOB, state_dir=str(machine.folder_of(BOB)), lttng=services.config)
    daemon.start(extra_groups=["tracing"])
    app = App(machine, ["prlimit", "--nofile=64", *traced("serve")], user=ALICE)
    await_silence(daemon, app, "it is out of file descriptors")
    assert daemon.scrape().gaps() == {"silent_process": 1}


def test_doctor_finds_a_folder_in_the_place_of_the_wait_file(machine):
    WAIT_FILE.mkdir()
    daemon = Daemon(machine).start(ready=False)
    app = App(machine)
    fixes = Diagnosis(machine).fixes
    assert "app-wait-file-broken" in fixes
    machine.run("sh", "-c", fixes["wait-file-broken"])
    assert_counted_within(20, daemon, app)
    Diagnosis(machine).only()


@pytest.mark.parametrize("name", ["sessiond", "relayd"])
def test_an_app_that_starts_during_a_brief_hang_is_exact_or_a_gap(machine, daemon, name):
    pid = daemon.embedded(f"lttng-{name}")
    os.kill(pid, signal.SIGSTOP)
    app = App(machine, user=ALICE)
    app.do("throw=50")
    os.kill(pid, signal.SIGCONT)
    assert_counted_within(20, daemon, app)

    def is_exact_or_says_so():
        scrape = daemon.scrape()
        return scrape.sum(EXCEPTIONS) == app.account["exceptions"] or len(scrape.gaps()) == 1

    eventually(is_exact_or_says_so)
