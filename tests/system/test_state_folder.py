"""The state folder is removed under a running clrtap, as a cleaner of temporary files may do."""

import os
import shutil
import signal
import stat
import time

import pytest
from harness.app import App, assert_exact, traced
from harness.daemon import STATE, Daemon
from harness.diagnostics import BY_TYPE, STOCK, DiagnosedApp, needs_net6
from harness.incidents import Recorder, assert_opens_cleanly
from harness.machine import ALICE, BOB, CLRTAP
from harness.waiting import eventually, eventually_passes

DAEMONS = ("lttng-sessiond", "lttng-relayd")
FILES = {"checkpoint", "diagnostics.sock", "relay"} | {
    f"{program}.{kind}" for program in DAEMONS for kind in ("pid", "log")
}


def remove(state):
    """Tries again if clrtap has written a file meanwhile."""
    eventually_passes(lambda: shutil.rmtree(state))


def replace(state):
    remove(state)
    state.mkdir(mode=0o755, exist_ok=True)


def empty(state):
    for entry in list(state.iterdir()):
        remove(entry) if entry.is_dir() else entry.unlink(missing_ok=True)


def await_repair(daemon, state):
    def check():
        assert FILES <= set(os.listdir(state)) and list(state.glob("capture-*"))
        assert list(state.glob("relay/*/*")), "the relay has no session here"
        assert daemon.log().count("reading session") > 1 and daemon.is_ready()

    eventually_passes(check, timeout=10)
    assert stat.S_IMODE(state.stat().st_mode) == 0o711


@needs_net6
@pytest.mark.parametrize("fault", [remove, replace, empty])
def test_everything_in_it_comes_back_and_nothing_is_lost(machine, fault):
    daemon = Recorder(machine).start()
    daemons = [daemon.embedded(program) for program in DAEMONS]
    # The relay can go on with the removed files only for CPUs that have had events before.
    app = App(machine, ["taskset", "--cpu-list", min(os.sched_getaffinity(0)), *traced("serve")])
    app.do("throw=10")
    daemon.caught_up()
    fault(STATE)
    app.do("throw=20 collect=1")
    await_repair(daemon, STATE)

    other = machine.run(CLRTAP, "run", check=False)
    assert "another clrtap is already running" in other.stderr
    diagnosed = DiagnosedApp(machine, user=BOB).wait_until_traced(daemon)
    diagnosed.do("throw=7")
    eventually(lambda: daemon.scrape().sum(BY_TYPE, pid=diagnosed.pid) == 7)
    daemon.capture(diagnosed.pid)
    assert_opens_cleanly(machine, daemon.folders()[0])

    os.write(os.open(f"/proc/{daemons[0]}/fd/2", os.O_WRONLY | os.O_APPEND), b"a late line\n")
    eventually(lambda: "a late line" in (STATE / "lttng-sessiond.log").read_text())

    # Only a checkpoint and both pid files let the next run carry on without a gap.
    daemon.stop(signal.SIGKILL)
    account = app.do("throw=30")
    scrape = daemon.start().caught_up()
    assert [daemon.embedded(program) for program in DAEMONS] == daemons
    assert_exact(scrape, account, pid=app.pid)
    gaps = scrape.by("reason", "clrtap_data_gaps_total")
    assert {reason for reason, count in gaps.items() if count} <= {"diagnostics_lost"}


@needs_net6
def test_an_ordinary_users_session_daemon_is_replaced_as_its_sockets_were_there(machine):
    state = machine.folder_of(ALICE) / "state"
    daemon = Daemon(machine, user=ALICE, state_dir=str(state)).start()
    config = daemon.config_file
    old = App(machine, traced("serve", config=config), user=ALICE)
    old.do("throw=10")
    daemon.caught_up()
    remove(state)
    await_repair(daemon, state)

    command = [CLRTAP, "exec", "--config", config, "--diagnostics", "--", *STOCK]
    new = DiagnosedApp(machine, command, user=ALICE).wait_until_traced(daemon)
    account = new.do("throw=7")
    old.do("throw=20")
    scrape = daemon.caught_up()
    assert_exact(scrape, account, pid=new.pid)
    assert scrape.sum("dotnet_exceptions_total", pid=old.pid) == 30
    assert scrape.sum("clrtap_data_gaps_total") == 1


def start_in_a_folder_that_only_root_can_make(machine, services, **env):
    STATE.mkdir(mode=0o711)
    os.chown(STATE, ALICE, ALICE)
    config = {"state_dir": str(STATE), "lttng": services.config}
    daemon = Daemon(machine, user=ALICE, env=env, **config).start(ready=False)
    remove(STATE)
    return daemon


def test_a_folder_that_cannot_be_made_is_reported_and_waited_for(machine, services):
    daemon = start_in_a_folder_that_only_root_can_make(machine, services)
    eventually(lambda: f"cannot create {STATE}".encode() in daemon.get("/-/ready")[1], 10)
    time.sleep(5)
    STATE.mkdir()
    os.chown(STATE, ALICE, ALICE)
    eventually((STATE / "checkpoint").exists, 10)


def test_clrtap_ends_so_that_systemd_makes_the_folder_again(machine, services):
    daemon = start_in_a_folder_that_only_root_can_make(
        machine, services, RUNTIME_DIRECTORY=str(STATE)
    )
    assert daemon.process.wait(timeout=15) == 1
    assert f"stopping, as clrtap is not ready: cannot create {STATE}" in daemon.log()


def test_nothing_is_written_to_a_folder_that_another_user_has_put_in_its_place(machine, daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    replace(STATE)
    os.chown(STATE, BOB, BOB)
    daemon.process.send_signal(signal.SIGCONT)
    assert daemon.process.wait(timeout=15) == 1
    assert "must belong to this user" in daemon.log()
    assert os.listdir(STATE) == []
