"""The relay's ring, which is in memory, keeps only what a restart or an incident may need."""

import os
import signal
import time

from harness.app import App
from harness.daemon import STATE
from harness.incidents import Recorder, assert_opens_cleanly
from harness.lttng import bytes_in
from harness.replay import replayed
from harness.waiting import eventually

EXCEPTIONS = "dotnet_exceptions_total"
BURST = "throw=10000 sleep=20 " * 15  # About 18 MB, which the ring has room for.
# Each CPU's newest file stays.
QUIET_SIZE = (2 * os.cpu_count() + 1) * 2**20


def test_a_quiet_host_gets_the_memory_back_and_a_restart_still_loses_nothing(machine, services):
    daemon = Recorder(machine, {"lttng": services.config}, before="1s", after="0s").start()
    app = App(machine)
    app.do(BURST)
    assert daemon.caught_up().sum("clrtap_read_bytes_total") > 15e6
    eventually(lambda: daemon.scrape() and bytes_in(services.output) < QUIET_SIZE, 40, 0.5)

    daemon.stop(signal.SIGKILL)
    account = app.do(BURST)
    time.sleep(1)
    scrape = daemon.start().caught_up()
    assert scrape.sum(EXCEPTIONS) == account["exceptions"] and scrape.gaps() == {}


def test_an_incident_has_its_whole_span_from_a_trimmed_ring(machine, services):
    daemon = Recorder(machine, {"lttng": services.config}, before="15s", after="0s").start()
    app = App(machine)
    app.do(BURST)
    time.sleep(14)
    second_burst_began = time.monotonic()
    app.do(BURST)
    both = daemon.caught_up().sum("clrtap_read_bytes_total")
    eventually(lambda: daemon.scrape() and bytes_in(services.output) < both - 10e6, 40, 0.3)
    # However late that was, this reaches back over the second burst alone.
    reach = time.monotonic() - second_burst_began + 7
    daemon.reload(lttng=services.config, incidents=daemon.incidents | {"before": f"{reach:.0f}s"})
    daemon.capture(app.pid)
    [folder] = daemon.folders()
    assert_opens_cleanly(machine, folder)
    assert replayed(machine, folder).sum(EXCEPTIONS) == 150_000


def test_nothing_goes_that_the_checkpoint_lacks(machine, services):
    daemon = Recorder(machine, {"lttng": services.config}, before="1s", after="0s").start()
    app = App(machine)
    daemon.caught_up()
    machine.run("mount", "--bind", "--read-only", STATE, STATE)
    account = app.do(BURST)
    for _ in range(16):
        assert daemon.scrape().sum("clrtap_ready") == 1
        time.sleep(1)
    assert daemon.scrape().sum("clrtap_dropped_total", reason="checkpoint_write_failed") > 0
    daemon.stop(signal.SIGKILL)
    machine.run("umount", STATE)
    scrape = daemon.start().caught_up()
    assert scrape.sum(EXCEPTIONS) == account["exceptions"] and scrape.gaps() == {}
