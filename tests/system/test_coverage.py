"""Which source counts a process, what shows when none does, and when a host is ready."""

import os
import signal
import time
from pathlib import Path

import pytest
from harness.app import assert_exact
from harness.daemon import Daemon
from harness.diagnostics import BY_TYPE, OPTED_IN, PORTS, STOCK, DiagnosedApp, attach, needs_net6
from harness.waiting import eventually

pytestmark = [pytest.mark.every_runtime, needs_net6]

EXCEPTIONS = "dotnet_exceptions_total"
SOURCES = {"both": (OPTED_IN, {}), "eventpipe": (STOCK, PORTS)}


def test_a_detached_app_loses_its_series_until_it_is_attached_again(machine):
    daemon = Daemon(machine, diagnostics=attach(machine)).start()
    app = DiagnosedApp(machine, STOCK).wait_until_traced(daemon)
    app.do("throw=100")
    eventually(lambda: daemon.scrape().sum(EXCEPTIONS) == 100)

    daemon.reload()
    eventually(lambda: not daemon.scrape().series(EXCEPTIONS))
    app.do("throw=7")
    scrape = daemon.scrape()
    assert not scrape.series("dotnet_gc_collections_total") and not scrape.series(BY_TYPE)
    assert scrape.sum("dotnet_process_running") == 1
    assert scrape.sum("dotnet_process_cpu_time_seconds_total") > 0
    assert scrape.gaps() == {"diagnostics_lost": 1}

    daemon.reload(diagnostics=attach(machine))
    app.wait_until_traced(daemon).do("throw=20")
    eventually(lambda: daemon.scrape().sum(EXCEPTIONS) == 120)
    assert daemon.scrape().gaps() == {"diagnostics_lost": 1}


@pytest.mark.parametrize("source", SOURCES)
def test_an_app_that_exits_keeps_its_series_with_its_lock_waits(machine, daemon, source):
    app = DiagnosedApp(machine, *SOURCES[source]).wait_until_traced(daemon)
    waits = "dotnet_monitor_lock_contentions_total"
    before = daemon.scrape().sum(waits)
    account = app.do("contend=20 throw=100")
    app.exit()
    eventually(lambda: daemon.scrape().sum("dotnet_process_running") == 0)
    time.sleep(6)  # Longer than a runtime may go on after its sessions have ended.
    scrape = daemon.scrape()
    assert scrape.sum(BY_TYPE) == 100
    assert before + 20 <= scrape.sum(waits) <= account["contentions"]
    assert scrape.gaps() == {}


@pytest.mark.parametrize("lttng", ["not installed", "not started"])
def test_a_host_with_only_eventpipe_is_ready_and_does_not_lag(machine, lttng):
    app = DiagnosedApp(machine, STOCK)
    without_lttng = {
        "not installed": {"env": {"PATH": str(machine.folder)}},
        "not started": {"lttng": {"start_daemons": False}},
    }
    daemon = Daemon(machine, diagnostics=attach(machine), **without_lttng[lttng]).start()
    before = app.wait_until_traced(daemon).account
    after = app.do("throw=50 collect=1")
    scrape = daemon.caught_up()
    assert_exact(scrape, {key: after[key] - before[key] for key in after})
    assert scrape.sum("clrtap_ready") == 1
    assert scrape.gaps() == {}

    daemon.reload(lttng={"start_daemons": False})  # Without the rule, it has no way to find apps.
    assert not daemon.is_ready()


def test_a_host_whose_lttng_has_gone_is_not_ready_despite_attach_rules(machine):
    daemon = Daemon(machine, diagnostics=attach(machine)).start()
    daemon.reload(diagnostics=attach(machine), lttng={"start_daemons": False})
    os.kill(daemon.embedded("lttng-sessiond"), signal.SIGTERM)
    eventually(lambda: "session_daemon_lost" in daemon.scrape().gaps())
    eventually(lambda: not Path("/run/lttng/client-lttng-sessiond").exists())
    time.sleep(2)  # It looks for LTTng every second.
    assert not daemon.is_ready()
