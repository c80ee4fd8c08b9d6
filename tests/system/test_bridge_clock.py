"""An app's events are on the session daemon's clock, whatever time namespace either is in."""

import time

import pytest
from harness.app import App, assert_exact, traced
from harness.bridge import wait_until_recorded
from harness.daemon import Daemon
from harness.machine import CLRTAP
from harness.pods import app_command
from harness.waiting import eventually

WORK = "allocate=200 throw=1000 collect=1 collect=2"


def shifted(direction):
    """A command prefix. No clock can be put back beyond the boot."""
    seconds = 100_000 if direction == "ahead" else -int(time.monotonic() / 2)
    return ["unshare", "--time", f"--monotonic={seconds}", f"--boottime={seconds}"]


def assert_counted(daemon, app, **labels):
    account = app.do(WORK)
    scrape = daemon.caught_up()
    assert_exact(scrape, account, app="Workload", **labels)
    assert scrape.sum("clrtap_lost_events_total") == 0
    paused = scrape.sum("dotnet_gc_pause_time_seconds_total", **labels)
    assert 0 < paused == pytest.approx(account["pause_ns"] / 1e9, abs=0.5)
    return scrape


@pytest.mark.parametrize("direction", ["ahead", "behind"])
def test_a_shifted_app_shares_a_buffer_with_another(machine, daemon, direction):
    started = time.time()
    apps = [App(machine, [*shifted(direction), *traced("serve")]), App(machine)]
    for app in apps:
        scrape = assert_counted(daemon, app, pid=app.pid)
    assert scrape.gaps() == {} and scrape.sum("dotnet_process_running") == 2
    for series in scrape.series("dotnet_process_start_time_seconds"):
        assert started - 2 < series.value < time.time()


@pytest.mark.parametrize("direction", ["ahead", "behind"])
def test_a_shifted_container_is_counted(machine, daemon, direction):
    assert_counted(daemon, App(machine, [*shifted(direction), *app_command(machine)]), pid=1)


def test_a_shifted_app_may_start_before_the_daemon(machine):
    app = App(machine, [*shifted("ahead"), *traced("serve")])
    daemon = Daemon(machine).start()
    wait_until_recorded(app.pid)
    assert_counted(daemon, app)


@pytest.mark.parametrize("place", ["host", "container"])
def test_a_host_that_is_shifted_as_a_whole_is_counted(machine, place):
    daemon = Daemon(machine)
    command = [*shifted("ahead"), CLRTAP, "run", "--config", daemon.config_file]
    daemon.process = machine.start(*command)
    eventually(daemon.is_ready)
    host = ["nsenter", f"--time=/proc/{daemon.process.pid}/ns/time"]
    command = [*host, *traced("serve")] if place == "host" else app_command(machine, host=host)
    assert_counted(daemon, App(machine, command))
