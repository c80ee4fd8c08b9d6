"""Who a process is, and how long its series last."""

import os
import shutil
import sys

import pytest
from harness.app import App, assert_exact, traced
from harness.backends import Carbon
from harness.daemon import Daemon
from harness.machine import ALICE, CLRTAP, WORKLOAD
from harness.waiting import eventually

OWN_PID_NAMESPACE = ["unshare", "--pid", "--fork", "--mount-proc"]


def copy_of_workload(machine, name):
    folder = shutil.copytree(WORKLOAD.parent, machine.folder / "copy", dirs_exist_ok=True)
    for suffix in (".dll", ".runtimeconfig.json"):
        shutil.copy(folder / f"Workload{suffix}", folder / f"{name}{suffix}")
    return folder / f"{name}.dll"


def test_processes_have_their_own_names_series_and_facts(machine, daemon):
    shop = copy_of_workload(machine, "Shop.Api")
    apps = [
        App(machine, traced("serve", "--password=secret", assembly=shop), user=ALICE),
        App(machine, env={"DOTNET_gcConcurrent": "0"}),
        App(machine),
    ]
    for number, app in enumerate(apps, 1):
        app.do(f"throw={number} collect-often={number} retain=30")
    scrape = daemon.caught_up()
    for app, name in zip(apps, ["Shop.Api", "Workload", "Workload"]):
        assert_exact(scrape, app.account, app=name, pid=app.pid)
        assert scrape.sum("dotnet_process_threads", pid=app.pid) >= 5
        assert 30e6 < scrape.sum("dotnet_process_memory_working_set_bytes", pid=app.pid) < 500e6
        assert scrape.sum("dotnet_process_cpu_time_seconds_total", pid=app.pid) > 0
        started = scrape.sum("dotnet_process_start_time_seconds", pid=app.pid)
        assert started == pytest.approx(scrape.sum("process_start_time_seconds"), abs=30)
    facts = [scrape.series("dotnet_process_info", pid=app.pid)[0].labels for app in apps]
    assert [labels["user"] for labels in facts] == [str(ALICE), "root", "root"]
    assert [labels["gc_mode"] for labels in facts[1:]] == ["workstation", "workstation_concurrent"]
    assert facts[0]["runtime_version"][0].isdigit()
    assert "secret" not in scrape.text


def test_two_containers_that_are_both_pid_1_stay_apart(machine, daemon):
    apps = [App(machine, OWN_PID_NAMESPACE + traced("serve")) for _ in range(2)]
    apps[0].do("throw=3")
    apps[1].do("throw=40")
    scrape = daemon.caught_up()
    counts = scrape.by("pid_ns", "dotnet_exceptions_total", app="Workload", pid=1)
    assert sorted(counts.values()) == [3, 40]
    apps[0].exit()
    eventually(
        lambda: sorted(daemon.scrape().by("pid_ns", "dotnet_process_running").values())[0] == 0
    )


def test_a_reused_pid_starts_clean(machine, daemon):
    # One namespace, in which nothing else takes a pid, and two apps that get the same one.
    again = 'for n in 500 7; do echo 99 >/proc/sys/kernel/ns_last_pid; "$@" throw=$n; done'
    machine.run(*OWN_PID_NAMESPACE, "sh", "-c", again, "-", *traced("sleep=600"))
    scrape = daemon.caught_up()
    assert [s.value for s in scrape.series("dotnet_exceptions_total", pid=100)] == [7]


def test_an_app_that_was_running_first_is_named_and_counted(machine, services):
    app = App(machine)
    before = app.do("throw=9 collect=2")
    daemon = Daemon(machine, lttng=services.config).start()
    after = app.do("collect=1 throw=100 allocate=200")
    since = {key: after[key] - before[key] for key in after}
    assert_exact(daemon.caught_up(), since, app="Workload")


def test_a_machine_that_has_slept_does_not_take_live_apps_for_dead(machine):
    # A time namespace in which the machine seems to have been suspended for 100.95 s.
    asleep = (
        "import ctypes, os, sys; ctypes.CDLL(None).unshare(0x80);"
        "open('/proc/self/timens_offsets', 'w', 1).write('boottime 100 950000000\\n');"
        "os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:])"
    )
    daemon = Daemon(machine)
    machine.start(sys.executable, "-c", asleep, CLRTAP, "run")
    eventually(daemon.is_ready)
    App(machine).do("throw=10")
    assert daemon.caught_up().sum("dotnet_process_running") == 1


def test_rules_rename_label_and_ignore(machine):
    rules = [
        {"match": {"command_line": "sleep=1$"}, "name": 'Blue "shop"', "labels": {"team": "a"}},
        {"match": {"user": str(ALICE)}, "ignore": True},
    ]
    daemon = Daemon(machine, processes={"rules": rules}).start()
    apps = [App(machine, traced("serve", "sleep=1")), App(machine, user=ALICE), App(machine)]
    for app in apps:
        app.do("throw=2")
    series = daemon.caught_up().series("dotnet_exceptions_total")
    assert sorted((s.labels["app"], s.labels.get("team"), s.value) for s in series) == [
        ('Blue "shop"', "a", 2),
        ("Workload", None, 2),
    ]


def test_an_exited_process_stays_for_a_while(machine):
    daemon = Daemon(machine, processes={"keep_exited": "4s"}).start()
    machine.run(*traced("throw=3"))
    scrape = daemon.caught_up()
    assert scrape.sum("dotnet_exceptions_total") == 3
    assert not scrape.series("dotnet_process_memory_working_set_bytes")
    eventually(lambda: "dotnet_" not in daemon.scrape().text)


def test_sums_by_app_outlast_their_processes(machine):
    config = {"prometheus": {"sum_by_app": True}, "processes": {"keep_exited": "1s"}}
    daemon = Daemon(machine, **config).start()
    for _ in range(5):
        machine.run(*traced("throw=3", "collect=2"))
    eventually(lambda: daemon.caught_up().sum("clrtap_processes") == 0)
    App(machine).do("throw=1")
    scrape = daemon.caught_up()
    assert [(s.labels, s.value) for s in scrape.series("dotnet_exceptions_total")] == [
        ({"app": "Workload"}, 16)
    ]
    assert scrape.sum("dotnet_gc_pause_duration_seconds_count", gc_heap_generation="gen2") == 5
    assert scrape.sum("dotnet_process_running") == 1


def test_a_restarted_app_continues_its_whisper_files(machine):
    carbon = Carbon(machine).start()
    Daemon(machine, graphite={"address": carbon.address, "interval": "1s"}).start()
    total = "dotnet.*.Workload.{}.exceptions.total".format
    first = App(machine)
    first.do("throw=11")
    eventually(lambda: carbon.last(total(0)) == 11)
    App(machine).do("throw=22")
    eventually(lambda: carbon.last(total(1)) == 22)
    first.do("throw=1")
    first.exit()
    App(machine).do("throw=33")
    eventually(lambda: carbon.last(total(0)) == 33)
    assert 12 in carbon.points(total(0)).values()
    assert len(carbon.paths(total("*"))) == 2
    assert os.uname().nodename.replace(".", "_") in carbon.paths(total(0))[0]
