"""An app runs as it would untraced when shared memory or descriptors are short, and is recorded
again once they are not."""

import contextlib
import os
import re
import time
from pathlib import Path

import pytest
from harness.app import App, assert_exact, traced
from harness.bridge import WAIT_FILE, Heartbeats, wait_for_status, wait_until_recorded
from harness.daemon import Daemon
from harness.lttng import Lttng, lttng
from harness.machine import ALICE, BOB


def fill_shared_memory(machine):
    machine.run("mount", "-o", "remount,size=64m", "/dev/shm")
    filler = Path("/dev/shm/filler")
    with contextlib.suppress(OSError):
        filler.write_bytes(bytes(64 << 20))
    assert os.statvfs("/dev/shm").f_bfree == 0
    return filler


def assert_recorded_after_a_loss(app, session):
    wait_until_recorded(app.pid)
    session.wait_for_loss(app.pid)
    before = session.catches(app.pid)
    app.do("throw=100")
    assert session.catches(app.pid) == before + 100
    app.exit()


@pytest.mark.every_runtime
@pytest.mark.parametrize("wait_file", ["absent", "sparse", "sparse-read-only", "only-the-users"])
def test_an_app_starts_on_a_full_dev_shm_and_is_recorded_once_there_is_room(machine, wait_file):
    if wait_file == "only-the-users":
        machine.run(*traced())
    elif wait_file != "absent":
        machine.run("truncate", "--size=4096", WAIT_FILE)
        WAIT_FILE.chmod(0o666 if wait_file == "sparse" else 0o644)
    filler = fill_shared_memory(machine)
    app = App(machine, user=ALICE)
    assert app.do("throw=3")["exceptions"] == 3
    wait_for_status(app.pid, "no-shm")
    filler.unlink()
    Lttng(machine).start("sessiond")
    assert_recorded_after_a_loss(app, Heartbeats(machine))


def test_a_full_dev_shm_does_not_stop_an_app_whose_files_and_buffers_exist(machine, daemon):
    machine.run(*traced(), user=ALICE)
    fill_shared_memory(machine)
    app = App(machine, user=ALICE)
    account = app.do("throw=100 collect=1")
    assert_exact(daemon.caught_up(), account, pid=app.pid)


def test_the_wait_files_have_their_page_and_serve_every_user(machine):
    machine.run(*traced(), user=ALICE, umask=0o077)
    found = {file.name: file.stat() for file in Path("/dev/shm").iterdir()}
    modes = {name: status.st_mode & 0o777 for name, status in found.items()}
    assert modes == {WAIT_FILE.name: 0o666, f"{WAIT_FILE.name}-{ALICE}": 0o640}
    assert all(status.st_blocks > 0 for status in found.values())
    wait_for_status(App(machine, user=BOB).pid, "no-sock")


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_an_app_is_recorded_once_a_wrong_wait_file_has_been_removed(machine, make):
    make(WAIT_FILE)
    machine.run(*traced(), timeout=20)
    app = App(machine)
    wait_for_status(app.pid, "bad-wait")
    machine.run("rm", "-r", WAIT_FILE)
    Lttng(machine).start("sessiond")
    assert_recorded_after_a_loss(app, Heartbeats(machine))


def test_a_users_own_daemon_does_without_the_common_wait_file(machine):
    WAIT_FILE.mkdir()
    home = str(machine.folder_of(ALICE))
    env = {"HOME": home, "XDG_RUNTIME_DIR": home}
    daemon = Daemon(machine, user=ALICE, env=env).start()
    account = App(machine, user=ALICE, env=env).do("throw=10 collect=1")
    assert_exact(daemon.caught_up(), account)


def test_an_app_finds_the_daemon_after_its_wait_file_was_deleted(machine):
    app = App(machine)
    WAIT_FILE.unlink()
    Lttng(machine).start("sessiond")
    assert_recorded_after_a_loss(app, Heartbeats(machine))


def with_descriptors(limit):
    # Even untraced, the runtime crashes if it has no descriptor for its tiering thread.
    return ["env", "DOTNET_TieredCompilation=0", "prlimit", f"--nofile={limit}", *traced("serve")]


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def lttng_descriptors(pid):
    targets = [os.readlink(link) for link in Path(f"/proc/{pid}/fd").iterdir()]
    return [target for target in targets if re.match("/dev/shm/.*ust", target)]


@pytest.mark.parametrize("left", [0, 3])
def test_an_app_that_is_out_of_descriptors_in_a_renewal_says_so_and_heals(machine, services, left):
    old = Heartbeats(machine, "old")
    app = App(machine, with_descriptors(4096))
    app.do(f"throw=1 use-descriptors={left}")
    new = Heartbeats(machine, "new")

    # UST by itself would connect, fail and connect again, as fast as it can.
    time.sleep(2)
    spent = cpu_seconds(app.pid)
    time.sleep(2)
    assert cpu_seconds(app.pid) - spent < 0.05
    wait_for_status(app.pid, "no-files")
    assert lttng_descriptors(app.pid) == []

    lttng(machine, "destroy", old.name)
    assert app.do("use-descriptors=0 throw=100")["exceptions"] == 101
    wait_for_status(app.pid, "no-files")
    app.do("free-descriptors")
    assert_recorded_after_a_loss(app, new)


def test_a_recorded_app_at_its_limit_is_left_alone(machine, services):
    session = Heartbeats(machine)
    app = App(machine, with_descriptors(4096))
    name = wait_until_recorded(app.pid)
    app.do("throw=1 use-descriptors=0 sleep=6000 throw=99")
    assert wait_until_recorded(app.pid, timeout=0) == name
    assert session.catches(app.pid) == 100
    assert {beat.missed_since for beat in session.wait_for(app.pid, 2)} == {0}


def test_ust_leaves_an_app_with_a_low_limit_its_descriptors(machine, services):
    Heartbeats(machine)
    app = App(machine, with_descriptors(64))
    assert lttng_descriptors(app.pid) == []
    wait_for_status(app.pid, "no-files")


def test_a_low_soft_limit_that_the_runtime_will_raise_loses_nothing(machine, daemon):
    account = App(machine, with_descriptors("64:4096")).do("throw=10 collect=1")
    assert_exact(daemon.caught_up(), account)
