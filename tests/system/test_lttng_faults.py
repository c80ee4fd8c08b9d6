"""LTTng's daemons, session and buffers fail under a running clrtap."""

import os
import signal
import time

import pytest
from harness.app import DIES_IN_MID_WRITE, App, assert_exact, traced
from harness.daemon import STATE, Daemon
from harness.lttng import Lttng, lttng, sessions, shared_memory_in_use
from harness.machine import ALICE, BOB
from harness.waiting import eventually

QUICK = {"daemon_timeout": "1s"}
GAP = {"sessiond": "session_daemon_lost", "relayd": "relay_lost"}


def assert_counting_resumes(daemon, app, timeout=10):
    """Within the time, an app that has been running all along counts again, and exactly."""
    before = daemon.scrape().sum("dotnet_exceptions_total", pid=app.pid)

    def counts():
        app.do("throw=1")
        return (
            daemon.is_ready()
            and daemon.scrape().sum("dotnet_exceptions_total", pid=app.pid) > before
        )

    eventually(counts, timeout, interval=0.3)
    settled = daemon.caught_up().sum("dotnet_exceptions_total", pid=app.pid)
    app.do("throw=1000")
    assert daemon.caught_up().sum("dotnet_exceptions_total", pid=app.pid) == settled + 1000


def running_app(machine, daemon):
    app = App(machine)
    app.do("throw=10")
    daemon.caught_up()
    return app


@pytest.mark.parametrize("name", GAP)
@pytest.mark.parametrize("fault", ["dies", "hangs"])
def test_a_daemon_fails_and_returns(machine, services, name, fault):
    daemon = Daemon(machine, lttng=services.config | QUICK).start()
    app = running_app(machine, daemon)
    services.kill(name) if fault == "dies" else services.signal(name, signal.SIGSTOP)
    eventually(lambda: daemon.get("/-/ready")[0] == 503)
    eventually(lambda: len(daemon.scrape().gaps()) == 1)
    app.do("throw=5")
    time.sleep(1)
    scrape = daemon.scrape()
    assert scrape.sum("clrtap_ready") == 0 and scrape.sum("dotnet_exceptions_total") >= 10

    services.start(name) if fault == "dies" else services.signal(name, signal.SIGCONT)
    assert_counting_resumes(daemon, app)
    # A session daemon that dies takes its connections to the relay with it: either may show first.
    causes = GAP.values() if (name, fault) == ("sessiond", "dies") else [GAP[name]]
    assert daemon.scrape().gaps() in [{cause: 1} for cause in causes]
    eventually(lambda: len(sessions(machine)) == len(list(services.output.glob("*/*"))) == 1)


@pytest.mark.parametrize("name", GAP)
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_it_stops_in_time_while_a_daemon_hangs(machine, name, how):
    daemon = Daemon(machine, lttng=QUICK).start()
    app = running_app(machine, daemon)
    os.kill(daemon.embedded(f"lttng-{name}"), signal.SIGSTOP)
    eventually(lambda: not daemon.is_ready())
    daemon.stop(how)
    app.exit()
    eventually(lambda: machine.processes() == {})


def test_the_daemons_are_not_up_yet(machine):
    services = Lttng(machine)
    daemon = Daemon(machine, lttng=services.config).start(ready=False)
    app = App(machine)
    eventually(lambda: b"not ready: no " in daemon.get("/-/ready")[1])
    services.start()
    eventually(lambda: app.do("throw=1") and daemon.scrape().sum("dotnet_exceptions_total"), 10)
    assert daemon.scrape().gaps() == {"session_daemon_lost": 1}


@pytest.mark.parametrize("name", GAP)
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_its_own_daemons_are_replaced(machine, name, how):
    daemon = Daemon(machine, lttng=QUICK | {"replace_daemon_after": "2s"}).start()
    app = running_app(machine, daemon)
    failed = daemon.embedded(f"lttng-{name}")
    os.kill(failed, how)
    eventually(lambda: daemon.embedded(f"lttng-{name}") != failed)
    assert_counting_resumes(daemon, app)
    assert sum(daemon.scrape().gaps().values()) == 1
    assert list(machine.processes().values()).count("lttng-consumerd") == 1


@pytest.mark.parametrize(
    "command",
    ["destroy", "stop", "clear", "disable-event -u -c clr -a -s", "disable-channel -u clr -s"],
)
def test_someone_meddles_with_the_session(machine, daemon, command):
    app = running_app(machine, daemon)
    lttng(machine, *command.split(), *sessions(machine))
    if command != "clear":  # That one harms nothing that was read already.
        eventually(lambda: daemon.scrape().gaps())
    assert_counting_resumes(daemon, app)
    eventually(lambda: len(sessions(machine)) == 1)


def test_a_session_whose_files_are_gone_is_replaced(machine, services):
    daemon = Daemon(machine, lttng=services.config).start()
    app = running_app(machine, daemon)
    daemon.stop()
    for file in services.output.rglob("clr_*"):
        file.unlink()
    daemon.start(ready=False)
    assert_counting_resumes(daemon, app, timeout=20)
    assert daemon.scrape().gaps()


def test_the_buffers_of_users_that_have_left_are_freed(machine, daemon):
    app = running_app(machine, daemon)
    for user in range(62001, 62005):
        machine.run(*traced("throw=1"), user=user)
    app.do("throw=5")
    eventually(lambda: shared_memory_in_use() < 20 * 2**20)
    scrape = daemon.caught_up()
    assert scrape.sum("dotnet_exceptions_total") == 19 and scrape.gaps() == {}


def test_repeated_relay_deaths_leak_no_shared_memory(machine, services):
    daemon = Daemon(machine, lttng=services.config).start()
    app = running_app(machine, daemon)
    for _ in range(4):
        session = sessions(machine)
        services.kill("relayd")
        app.do("throw=100")
        services.start("relayd")
        eventually(lambda: not set(session) & set(sessions(machine)) and daemon.is_ready())
    assert_counting_resumes(daemon, app)
    eventually(lambda: shared_memory_in_use() < 20 * 2**20)


def test_an_app_that_dies_in_mid_write_stalls_nobody_for_long(machine, daemon):
    healthy = App(machine, user=BOB)
    healthy.begin("throw-paced=3000 collect-often=20 " * 14)
    session = sessions(machine)
    result = machine.run(*traced("throw=1"), user=ALICE, env=DIES_IN_MID_WRITE, check=False)
    died = time.monotonic()
    assert result.returncode == -signal.SIGKILL

    eventually(lambda: daemon.scrape().gaps() and daemon.is_ready(), timeout=15)
    assert time.monotonic() - died < 5 or os.getloadavg()[0] > os.cpu_count()
    later = App(machine, user=ALICE)
    later.do("throw=77 collect=2")
    healthy.finish()
    scrape = daemon.caught_up()
    assert_exact(scrape, healthy.account, pid=healthy.pid)
    assert_exact(scrape, later.account, pid=later.pid)
    pauses = scrape.sum("dotnet_gc_pause_duration_seconds_count", pid=healthy.pid)
    assert pauses == scrape.sum("dotnet_gc_collections_total", pid=healthy.pid)
    assert scrape.gaps() == {"stalled_buffer": 1}
    eventually(lambda: not set(session) & set(sessions(machine)))
    eventually(lambda: shared_memory_in_use() < 40 * 2**20)  # Two users' buffers, not four.
    eventually(lambda: len(list((STATE / "relay").glob("*/*"))) == 1)
