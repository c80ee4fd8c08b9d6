"""A rule's command, and what happens when it or the disk fails."""

import shutil

from harness.app import App, assert_exact
from harness.daemon import Daemon
from harness.incidents import Recorder
from harness.machine import ALICE, SOURCE, require
from harness.waiting import eventually, eventually_passes


def await_failures(daemon, count):
    eventually(lambda: daemon.scrape().sum("clrtap_incident_failures_total") == count, 60, 0.3)


def test_a_command_gets_its_facts_and_is_ended_with_its_children(machine):
    script = 'echo "$0|$CLRTAP_PID|$CLRTAP_APP|$CLRTAP_FOLDER|$CLRTAP_RULE"; sleep 999 & yes'
    command = ["sh", "-c", script, "$HOME; `id`"]
    daemon = Recorder(machine, gc_pause_over="1us", command=command, command_timeout="2s").start()
    app = App(machine)
    app.do("collect=2")
    [folder] = daemon.await_counts(gc_pause=1)
    app.do("throw=9")
    assert_exact(daemon.caught_up(), app.account)

    await_failures(daemon, 1)
    log = (folder / "command.log").read_text()
    assert log.startswith(f"$HOME; `id`|{app.pid}|Workload|{folder}|gc_pause\n")
    assert log.endswith("clrtap: sh timed out\n") and len(log) < 300_000
    eventually(lambda: not {"sleep", "yes"} & set(machine.processes().values()))


def test_a_full_disk_leaves_no_part_and_holds_up_nothing(machine):
    disk = machine.folder / "disk"
    disk.mkdir()
    machine.run("mount", "-t", "tmpfs", "-o", "size=128k,mode=700", "tmpfs", disk)
    daemon = Recorder(machine, directory=disk, gc_pause_over="1us").start()
    app = App(machine)
    app.do("collect-often=1000 throw=9")
    await_failures(daemon, 1)
    assert "No space left" in daemon.log() and not list(disk.iterdir()) and daemon.counts() == {}
    assert_exact(daemon.caught_up(), app.account)
    machine.run("umount", disk)


def test_without_the_relays_files_the_report_says_why_there_is_no_trace(machine, services):
    elsewhere = {"lttng": {"relay_directory": str(machine.folder / "elsewhere")}}
    daemon = Recorder(machine, elsewhere, gc_pause_over="1us", after="0s").start()
    App(machine).do("collect=2")
    [folder] = daemon.await_counts(gc_pause=1)
    report = (folder / "report.txt").read_text()
    assert "Trace: none" in report and "Generation: gen2" in report


def test_an_ordinary_users_incidents_go_to_their_home(machine):
    home = machine.folder_of(ALICE)
    daemon = Daemon(
        machine,
        user=ALICE,
        env={"HOME": str(home), "XDG_RUNTIME_DIR": str(home)},
        incidents={"gc_pause_over": "1s"},
    ).start()
    eventually((home / ".local/state/clrtap/incidents").is_dir)
    daemon.reload(incidents={"gc_pause_over": "1s", "directory": "/run/not-mine"})
    eventually(lambda: "/run/not-mine (incidents.directory): Permission denied" in daemon.log())


def test_the_perf_example_names_managed_methods(machine):
    require("perf")
    script = shutil.copy(SOURCE / "deploy/incident-commands/perf-profile.sh", machine.folder)
    daemon = Recorder(machine, gc_pause_over="1us", after="0s", command=[script, "2"]).start()
    names = {"DOTNET_PerfMapEnabled": "3", "DOTNET_EnableWriteXorExecute": "0"}
    app = App(machine, env=names)
    app.begin("allocate=100 sleep=100 " * 1000)
    [folder] = daemon.await_counts(gc_pause=1)

    def has_profile():
        assert "Workload.Memory::AllocateSmall" in (folder / "profile.txt").read_text()

    try:
        eventually_passes(has_profile, timeout=60, interval=0.5)
    finally:
        print((folder / "command.log").read_text())
        machine.run("rm", "-f", f"/tmp/perf-{app.pid}.map", f"/tmp/perfinfo-{app.pid}.map")
