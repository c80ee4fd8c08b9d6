"""Rules trip on real apps, and what they leave can be read."""

import re
import signal
import stat
from pathlib import Path

import pytest
from harness.app import App, traced
from harness.hosts import Host, Network
from harness.incidents import Recorder, assert_opens_cleanly
from harness.machine import ALICE, BOB, CLRTAP
from harness.replay import replay, replayed
from harness.waiting import eventually

PAUSES = "dotnet_gc_pause_duration_seconds"


def test_one_long_pause_among_thousands_leaves_one_incident(machine):
    daemon = Recorder(machine).start()
    # With a large first generation, only the collections that are asked for take place.
    gc = {"COMPlus_gcConcurrent": "0", "COMPlus_GCgen0size": "4000000"}
    # The priority keeps other work on the machine from making a short pause long.
    app = App(machine, ["nice", "-n", "-20", *traced("serve")], env=gc)
    app.do("retain=600 collect=2")
    daemon.caught_up()
    daemon.reload(incidents=daemon.incidents | {"gc_pause_over": "150ms", "before": "10m"})
    app.do("collect-often=2000 allocate=20")
    before = daemon.caught_up().sum(PAUSES + "_sum", gc_heap_generation="gen2")
    app.do("collect=2 collect-often=2000")
    length = daemon.caught_up().sum(PAUSES + "_sum", gc_heap_generation="gen2") - before

    [folder] = daemon.await_counts(gc_pause=1)
    assert list(daemon.directory.iterdir()) == [folder]
    assert_opens_cleanly(machine, folder)
    assert replayed(machine, folder).sum(PAUSES + "_count") > 2000
    assert re.search(rf"{length * 1000:.3f} ms .* gen2 induced", replay(machine, folder).stdout)

    report = (folder / "report.txt").read_text()
    for line in (f"Length: {length * 1000:.3f} ms", "Generation: gen2", "Reason: induced"):
        assert line in report
    assert re.search(r"Time to suspend: [\d.]+ ms", report)
    assert float(re.search(r"Promoted: ([\d.]+) MB", report)[1]) == pytest.approx(629, rel=0.05)
    assert re.search(r"MB +System.Byte\[\]", report) and f"\nWorkload, pid {app.pid}" in report
    timeline = (folder / "timeline.html").read_text()
    assert f"{length * 1000:.3f} ms at +0.000 s" in timeline and timeline.count("<svg") == 3
    assert not re.search("<script|src=|href=", timeline)
    assert all(
        stat.S_IMODE(path.stat().st_mode) & 0o77 == 0 for path in daemon.directory.rglob("*")
    )
    assert daemon.scrape().by("app", "clrtap_incidents_total") == {"Workload": 1}
    assert [(one["folder"], one["pid"]) for one in daemon.listed()] == [(str(folder), app.pid)]


def test_a_storm_and_a_restart_stay_within_the_cooldown(machine, services):
    daemon = Recorder(machine, gc_pause_over="1us").start()
    app = App(machine)
    app.do("collect-often=1000")
    [folder] = daemon.await_counts(gc_pause=1)
    daemon.stop(signal.SIGKILL)
    app.do("collect-often=1000")
    assert daemon.start().caught_up().sum(PAUSES + "_count") >= 2000
    daemon.capture(app.pid)  # It takes its turn after any that a rule has asked for.
    assert daemon.counts() == {"gc_pause": 1, "capture": 1} and len(daemon.folders()) == 2


def test_a_storm_stays_within_the_quota_which_spares_what_is_not_clrtaps(machine):
    daemon = Recorder(machine, gc_pause_over="1us", cooldown="1s", after="0s", max_count=2).start()
    app = App(machine)
    app.do("collect=0")
    [first] = daemon.await_counts(gc_pause=1)
    spared = [first.rename(daemon.directory / "keep-me"), daemon.directory / "1999-notes"]
    spared[1].mkdir()

    def storm():
        app.do("collect-often=250")
        assert len(daemon.folders()) <= 2
        return daemon.counts()["gc_pause"] >= 5

    eventually(storm, timeout=60, interval=0.3)
    assert all(path.exists() for path in spared)


def test_a_ring_that_turns_gives_a_clean_trace_within_the_size_quota(machine):
    small = {"lttng": {"ring_size": "8MiB"}}
    daemon = Recorder(machine, small, max_size="2MiB").start()
    app = App(machine)
    daemon.caught_up()
    app.do("collect-often=8000")
    app.begin("collect-often=3000 sleep=200 " * 3)
    folders = [Path(daemon.capture("Workload").stdout.strip()) for _ in range(3)]
    assert sum(path.stat().st_size for path in daemon.directory.rglob("*")) <= 2 << 20
    assert folders[-1].exists()
    assert_opens_cleanly(machine, folders[-1])


def test_limits_with_a_duration_trip_for_the_apps_that_match(machine):
    rules = [
        {"match": {"app": "Other"}, "heap_size_over": "1KiB", "for": "1s"},
        {"match": {"command_line": "serve"}, "exception_rate_over": "20/s", "for": "2s"},
    ]
    daemon = Recorder(machine, rules=rules, heap_size_over="10GiB").start()
    App(machine).begin("collect=2 " + "throw=20 sleep=100 " * 600)
    [folder] = daemon.await_counts(exception_rate=1)
    assert "over 20.0/s for 2 s" in (folder / "report.txt").read_text()
    assert replayed(machine, folder).sum("dotnet_exceptions_total") > 40


def test_only_those_who_may_read_the_state_folder_can_capture(machine):
    daemon = Recorder(machine, after="0s").start()
    App(machine).do("throw=7")
    daemon.caught_up()
    refused = daemon.capture(user=ALICE, check=False)
    assert refused.returncode == 1 and "cannot read the state folder" in refused.stderr
    [socket] = Path("/run/clrtap").glob("capture-*")
    assert socket.name not in Path("/proc/net/unix").read_text()

    machine.run("chgrp", ALICE, "/run/clrtap")
    machine.run("chmod", "g+r", "/run/clrtap")
    folder = Path(daemon.capture(user=ALICE).stdout.strip())
    assert replayed(machine, folder).sum("dotnet_exceptions_total") == 7
    assert daemon.capture(user=BOB, check=False).returncode == 1
    assert "no traced process" in daemon.capture("Nothing", check=False).stderr
    assert daemon.folders() == [folder]
    daemon.stop()
    assert "no clrtap is running" in machine.run(CLRTAP, "capture", check=False).stderr


def test_a_collector_keeps_the_trace_of_another_host(machine):
    network = Network(machine)
    collector = Recorder(machine, network.collector_config, gc_pause_over="1us").start()
    host = Host(network, "web-1").start_sender()
    eventually(host.is_ready, timeout=30, interval=0.3)
    host.app().do("collect=2")
    [folder] = collector.await_counts(gc_pause=1)
    assert_opens_cleanly(machine, folder)
    assert re.search(r"on web-1.*Promoted: \d", (folder / "report.txt").read_text(), re.DOTALL)
