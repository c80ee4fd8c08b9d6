"""The session daemon waits 5 s for each paused app whenever a session starts."""

import os
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness.app import App, assert_exact, traced
from harness.daemon import Daemon
from harness.doctor import Diagnosis
from harness.lttng import await_renewal, lttng, sessions
from harness.machine import DOTNET, WORKLOAD
from harness.waiting import eventually

EXCEPTIONS = "dotnet_exceptions_total"


@contextmanager
def stopped(apps):
    for app in apps:
        os.kill(app.pid, signal.SIGSTOP)
    yield
    for app in apps:
        os.kill(app.pid, signal.SIGCONT)


@contextmanager
def frozen(apps):
    """As `docker pause` does it."""
    old = Path("/sys/fs/cgroup/freezer")
    root, switch, states = (
        (old, "freezer.state", ("FROZEN", "THAWED"))
        if old.is_dir()
        else (old.parent, "cgroup.freeze", ("1", "0"))
    )
    group = root / f"clrtap-test-{time.time_ns()}"
    group.mkdir()
    try:
        for app in apps:
            (group / "cgroup.procs").write_text(str(app.pid))
        (group / switch).write_text(states[0])
        yield
    finally:
        (group / switch).write_text(states[1])
        for app in apps:
            (root / "cgroup.procs").write_text(str(app.pid))
        group.rmdir()


def seconds_to_run(machine, command):
    started = time.monotonic()
    machine.run(*command)
    return time.monotonic() - started


@pytest.mark.parametrize("paused, count", [(stopped, 14), (frozen, 2)])
def test_a_reload_waits_for_paused_apps_and_others_start_at_once(machine, paused, count):
    daemon = Daemon(machine, metrics={"jit": False}).start()
    apps = [App(machine) for _ in range(count)]
    earlier = sessions(machine)
    with paused(apps):
        daemon.reload()
        delays = []
        for _ in range(8):
            untraced = seconds_to_run(machine, [DOTNET, WORKLOAD, "throw=3"])
            delays.append(seconds_to_run(machine, traced("throw=3")) - untraced)
            time.sleep(0.3)
        print("delays:", delays)
        assert max(delays) < 0.5 or sorted(delays)[4] < 0.5 < os.getloadavg()[0] / os.cpu_count()
        scrape = daemon.caught_up()
        assert scrape.sum(EXCEPTIONS) == 8 * 3 and daemon.is_ready()
        assert not scrape.series("dotnet_jit_compiled_methods_total")  # Not yet recorded.
        assert all(f"Workload (pid {app.pid})" in daemon.log() for app in apps)
        assert f"kill -CONT {apps[0].pid}" in Diagnosis(machine, apps[0].pid).only("paused")
        assert sessions(machine) == earlier

    await_renewal(machine, earlier)
    for app in apps:
        app.do("throw=7")
    scrape = daemon.caught_up()
    for app in apps:
        assert_exact(scrape, app.account, pid=app.pid)
    eventually(lambda: daemon.scrape().series("dotnet_jit_compiled_methods_total"))
    assert scrape.gaps() == {}


def test_its_own_session_daemon_is_not_ended_for_waiting_for_paused_apps(machine):
    daemon = Daemon(machine, lttng={"replace_daemon_after": "4s"}).start()
    apps = [App(machine) for _ in range(2)]
    session_daemon = daemon.embedded("lttng-sessiond")
    earlier = sessions(machine)
    with stopped(apps):
        lttng(machine, "disable-event", "-u", "-c", "clr", "DotNETRuntime:GCStart", "-s", *earlier)
        await_renewal(machine, earlier, timeout=60)
        eventually(daemon.is_ready)
    assert daemon.embedded("lttng-sessiond") == session_daemon
    assert f"waiting for the paused Workload (pid {apps[0].pid})" in daemon.log()
    eventually(lambda: apps[0].do("throw=1") and daemon.scrape().sum(EXCEPTIONS, pid=apps[0].pid))
