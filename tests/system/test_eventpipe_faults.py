"""Each event counts once, and the app is unharmed, while sessions and daemons come and go."""

import signal

import pytest
from harness.app import SMALL_HEAP, assert_exact
from harness.daemon import Daemon
from harness.diagnostics import (
    BY_TYPE,
    OPTED_IN,
    PORTS,
    STOCK,
    DiagnosedApp,
    needs_net6,
    runtime_major,
)
from harness.machine import CLRTAP
from harness.waiting import eventually, eventually_passes, invariant

pytestmark = [pytest.mark.every_runtime, needs_net6]

MEBIBYTE = 2**20


def without_event_log(machine):
    """LTTng is loaded, and gets a copy of whatever an EventPipe session turns on, but no more."""
    lines = machine.run(CLRTAP, "env", "--format", "docker").stdout.splitlines()
    return PORTS | dict(line.split("=", 1) for line in lines if line.startswith("LD_"))


def throws_counted(daemon, app):
    """How many of the app's `throw` steps are counted by type, once all that can arrive has."""
    marker = {"error_type": "System.Exception"}
    app.wait_until_traced(daemon).do("throw-types=10")
    eventually(lambda: daemon.scrape().sum(BY_TYPE, **marker) == 10)
    return daemon.scrape().sum(BY_TYPE, error_type="System.InvalidOperationException")


@pytest.mark.parametrize("source", ["both", "eventpipe"])
def test_renewal_neither_loses_nor_doubles(machine, source):
    # On .NET 6 this load fills the default buffer if clrtap gets no CPU for half a second.
    settings = {"renew_after_threads": 10, "buffer_size": "256MiB"}
    daemon = Daemon(machine, log_level="debug", diagnostics=settings).start()
    command, env = (OPTED_IN, {}) if source == "both" else (STOCK, without_event_log(machine))
    app = DiagnosedApp(machine, command, env).wait_until_traced(daemon)
    threads = len(app.threads())

    def renewed_thrice():
        app.do("throw-amid-churn=1000 collect=1")
        return "renewal 3" in daemon.log()

    eventually(renewed_thrice, timeout=60, interval=0)

    def check():
        scrape = daemon.caught_up()
        invariant(scrape.gaps() == {}, scrape.gaps())
        assert_exact(scrape, app.account)
        assert scrape.sum(BY_TYPE) == app.account["exceptions"]
        assert len(app.threads()) <= threads + 1, "the old sessions have ended"

    eventually_passes(check)
    assert ("now takes every event" in daemon.log()) == (source == "eventpipe")


def test_sessions_that_come_and_go_leave_the_gcs_events_to_lttng_on(machine, services):
    """Each sets the GC's switches anew, and only the next collection would put them right."""
    daemon = Daemon(machine, log_level="debug", diagnostics={"listen": False}).start()
    app = DiagnosedApp(machine, env={"DOTNET_GCgen0size": "10000000"})
    app.begin("allocate=1 sleep=3 " * 600)  # While the first sessions start.
    daemon.reload(log_level="debug", diagnostics={"renew_after_threads": 10})
    app.finish()
    app.wait_until_traced(daemon)
    eventually(lambda: app.do("threads=2 allocate=9 sleep=30") and "renewal 2" in daemon.log(), 60)
    account = app.wait_until_traced(daemon).do("allocate=100")
    scrape = daemon.caught_up()
    assert_exact(scrape, account)
    allocated = scrape.sum("dotnet_gc_heap_total_allocated_bytes_total")
    assert allocated == pytest.approx(account["allocated"], rel=0.001, abs=MEBIBYTE)


def test_lttng_keeps_counts_exact_while_clrtap_is_killed(machine, services):
    app = DiagnosedApp(machine)  # It starts while clrtap is down.
    daemon = Daemon(machine).start()
    app.wait_until_traced(daemon).do("throw=100")
    eventually(lambda: daemon.scrape().sum(BY_TYPE) == 100)
    with_sessions = len(app.threads())

    daemon.stop(signal.SIGKILL)
    eventually(lambda: len(app.threads()) <= with_sessions - 2)
    app.do("throw=30 collect=2")
    app.begin("throw-paced=20000")
    daemon.start()
    app.finish()
    app.wait_until_traced(daemon).do("throw=7 collect=0")

    # The session began at some point in the 20,000, and after the 30.
    assert 100 + 7 <= throws_counted(daemon, app) <= 100 + 20000 + 7
    scrape = daemon.caught_up()
    assert_exact(scrape, app.account)
    assert scrape.gaps() == {"diagnostics_lost": 1}
    app.exit()


def test_a_restart_does_not_let_in_lttngs_copies(machine, services):
    daemon = Daemon(machine).start()
    app = DiagnosedApp(machine, STOCK, without_event_log(machine)).wait_until_traced(daemon)
    app.do("throw=100")
    eventually(lambda: daemon.scrape().sum("dotnet_exceptions_total") == 100)
    daemon.stop(signal.SIGKILL)
    daemon.start()
    app.wait_until_traced(daemon).do("throw=11")
    eventually(lambda: daemon.scrape().sum(BY_TYPE) == 111)
    assert daemon.caught_up().sum("dotnet_exceptions_total") == 111


def test_an_app_does_not_grow_with_the_threads_that_have_ended(machine):
    daemon = Daemon(machine, log_level="debug", diagnostics={"renew_after_threads": 200}).start()
    app = DiagnosedApp(machine, env=SMALL_HEAP).wait_until_traced(daemon)

    def heap_after(threads):
        """A session holds memory for the threads that it has seen, so the heap is read just after a
        renewal, and with a session that is known to work."""
        app.do(f"threads-paced={threads}")
        app.wait_until_traced(daemon)
        renewals = daemon.log().count("renewal")
        eventually(lambda: app.do("threads=5") and daemon.log().count("renewal") > renewals, 60)
        app.do("collect=2")
        return app.wait_until_traced(daemon).native_heap()

    before = heap_after(4000)
    assert abs(heap_after(16000) - before) < 3 * MEBIBYTE  # The runtime's leak would be 10.


@pytest.mark.parametrize("steps", ["throw=100000", "threads=300", "throw-amid-churn=1500"])
def test_a_renewed_session_still_reports_an_overflow(machine, steps):
    """It has no sequence numbers."""
    settings = {"buffer_size": "2MiB", "renew_after_threads": 10}
    daemon = Daemon(machine, log_level="debug", diagnostics=settings).start()
    app = DiagnosedApp(machine, STOCK, PORTS).wait_until_traced(daemon)
    for _ in range(40):
        app.do("threads=1 sleep=30")
    eventually(lambda: "renewal 1" in daemon.log())
    eventually(lambda: daemon.scrape().sum(BY_TYPE) == 40)
    assert daemon.scrape().gaps() == {}

    daemon.process.send_signal(signal.SIGSTOP)
    account = app.do(steps)
    daemon.process.send_signal(signal.SIGCONT)
    eventually(lambda: "diagnostics_overflow" in daemon.scrape().gaps())
    counted = throws_counted(daemon, app)
    assert 40 < counted < account["exceptions"], "what the buffer held is counted, and no more"


def test_a_stopped_clrtap_costs_bounded_memory_and_counts_the_loss(machine):
    daemon = Daemon(machine, diagnostics={"buffer_size": "2MiB"}).start()
    app = DiagnosedApp(machine, STOCK, PORTS | SMALL_HEAP)
    app.wait_until_traced(daemon)
    daemon.process.send_signal(signal.SIGSTOP)
    app.do("throw=30000")
    when_full = app.resident_bytes()
    account = app.do("throw=70000")  # Over 20 MiB of events.
    assert app.resident_bytes() < when_full + 8 * MEBIBYTE
    daemon.process.send_signal(signal.SIGCONT)

    missed = account["exceptions"] - throws_counted(daemon, app)
    scrape = daemon.scrape()
    assert 0 < missed < account["exceptions"]
    assert set(scrape.gaps()) == {"diagnostics_overflow"}
    # Before .NET 10 a session cannot leave out the ends of a throw and of a catch. The GC's events
    # and the polled counters are lost too.
    lost_throws = scrape.sum("clrtap_lost_events_total") / (2 if runtime_major() >= 10 else 4)
    assert missed - 1 <= lost_throws <= missed * 1.02
    app.exit()
