"""Release 0.1.0 is replaced by this build under running apps, which keep that release's bridge.

tests/upgrade.sh builds the release and runs this. Its name keeps it out of the default run.
"""

import signal
from pathlib import Path

import pytest
from harness.app import App, assert_exact, traced
from harness.backends import Carbon
from harness.checkpoints import format_written
from harness.daemon import Daemon
from harness.hosts import Host, Network
from harness.machine import CLRTAP, MOUNTS
from harness.scrape import assert_none_fell
from harness.waiting import eventually, eventually_passes

RELEASE = MOUNTS / "build/release-0.1.0/build"
OLD_CLRTAP = RELEASE / "bin/clrtap"
LOAD = "throw-paced=4000 collect-often=100 allocate=50 " * 4


def old_app(machine, enter=()):
    app = App(machine, [*enter, OLD_CLRTAP, *traced("serve")[1:]])
    assert str(RELEASE / "lib/clrtap") in Path(f"/proc/{app.pid}/maps").read_text()
    return app


def old_daemon(machine, **config):
    daemon = Daemon(machine, **config)
    daemon.program = OLD_CLRTAP
    return daemon.start()


def upgrade_under_load(daemon, how, app):
    """The app works before, while no daemon runs, and after."""
    app.begin(LOAD)
    eventually(lambda: daemon.scrape().sum("dotnet_exceptions_total", pid=app.pid) > 1000)
    before = daemon.scrape()
    daemon.stop(how)
    assert format_written() == 1
    app.finish()
    app.begin(LOAD)
    daemon.program = CLRTAP
    assert_none_fell(before, daemon.start(ready=False).scrape())
    assert format_written() == 2
    app.finish()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_counters_names_and_slots_go_on_exactly(machine, services, how):
    carbon = Carbon(machine).start()
    graphite = {"address": carbon.address, "interval": "1s"}
    daemon = old_daemon(machine, lttng=services.config, graphite=graphite)
    total = "dotnet.*.Workload.{}.exceptions.total".format
    first = old_app(machine)
    first.do("throw=3")
    eventually(lambda: carbon.last(total(0)) == 3)
    app = old_app(machine)
    eventually(lambda: carbon.last(total(1)) == 0)
    first.exit()
    eventually(lambda: carbon.last("dotnet.*.Workload.0.process.running.value") == 0)

    upgrade_under_load(daemon, how, app)
    scrape = daemon.caught_up()
    assert_exact(scrape, app.account, app="Workload", pid=app.pid)
    assert scrape.sum("dotnet_exceptions_total", app="Workload", pid=first.pid) == 3
    by_method = scrape.sum("dotnet_exceptions_by_method_total", pid=app.pid)
    assert by_method == app.account["exceptions"] == 32000
    assert scrape.gaps() == {}
    eventually(lambda: carbon.last(total(1)) == 32000)
    assert carbon.last(total(0)) == 3


def test_a_collector_and_then_its_sender_go_on_exactly(machine):
    network = Network(machine)
    collector = old_daemon(machine, **network.collector_config)
    host = Host(network, "web-1").start_sender(OLD_CLRTAP)
    eventually(host.is_ready, timeout=30, interval=0.3)
    app = old_app(machine, host.enter)

    def await_exact():
        labels = {"host": "web-1", "app": "Workload", "pid": app.pid}
        eventually_passes(lambda: assert_exact(collector.scrape(), app.account, **labels))
        assert collector.scrape().gaps() == {}

    # SIGTERM would end the session daemon that each has started.
    upgrade_under_load(collector, signal.SIGKILL, app)
    await_exact()

    app.begin(LOAD)
    host.sender.kill()
    host.sender.wait()
    eventually(host.start_sender().is_ready, timeout=30, interval=0.3)
    app.finish()
    await_exact()
