"""clrtap itself goes away and comes back."""

import random
import signal
import time

import pytest
from harness.app import DIES_IN_MID_WRITE, App, assert_exact, traced
from harness.backends import Carbon
from harness.daemon import STATE, Daemon
from harness.lttng import sessions, shared_memory_in_use
from harness.machine import ALICE, CLRTAP
from harness.scrape import assert_none_fell
from harness.waiting import eventually


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_restarts_under_load_lose_and_repeat_nothing(machine, services, how):
    daemon = Daemon(machine, lttng=services.config).start()
    session = sessions(machine)
    apps = [App(machine), App(machine, user=ALICE)]
    daemon.caught_up()
    for app in apps:
        app.begin("throw-paced=4000 collect-often=100 allocate=50 " * 8)
    pauses = random.Random(1)
    for _ in range(6):
        before = daemon.scrape()
        time.sleep(pauses.uniform(0, 0.5))
        daemon.stop(how)
        machine.run(*traced("throw=7"))
        assert_none_fell(before, daemon.start(ready=False).scrape())
    accounts = [app.finish() for app in apps]
    scrape = daemon.caught_up()
    for app, account in zip(apps, accounts):
        assert_exact(scrape, account, app="Workload", pid=app.pid)
        collections = scrape.sum("dotnet_gc_collections_total", pid=app.pid)
        assert scrape.sum("dotnet_gc_pause_duration_seconds_count", pid=app.pid) >= collections
    assert scrape.sum("dotnet_exceptions_total", app="Workload") == 2 * 32000 + 6 * 7
    assert scrape.gaps() == {}
    assert sessions(machine) == session


def test_graphite_slots_survive_a_kill(machine, services):
    carbon = Carbon(machine).start()
    graphite = {"address": carbon.address, "interval": "1s"}
    daemon = Daemon(machine, lttng=services.config, graphite=graphite).start()
    total = "dotnet.*.Workload.{}.exceptions.total".format
    first = App(machine)
    eventually(lambda: carbon.last(total(0)) == 0)
    second = App(machine)
    eventually(lambda: carbon.last(total(1)) == 0)
    first.exit()
    eventually(lambda: carbon.last("dotnet.*.Workload.0.process.running.value") == 0)
    daemon.stop(signal.SIGKILL)
    second.do("throw=5")
    daemon.start()
    eventually(lambda: carbon.last(total(1)) == 5)
    assert carbon.last(total(0)) == 0


def test_graphites_own_counters_survive_a_kill(machine, services):
    carbon = Carbon(machine).start()
    graphite = {"address": [carbon.address, "127.0.0.1:2999"], "interval": "1s"}
    daemon = Daemon(machine, lttng=services.config, graphite=graphite).start()

    def counters(of):
        scrape = of.scrape()
        return [
            scrape.sum(f"clrtap_graphite_{name}_total") for name in ("written_points", "errors")
        ]

    eventually(lambda: min(counters(daemon)) > 0)
    before = counters(daemon)
    daemon.stop(signal.SIGKILL)
    after = counters(Daemon(machine, lttng=services.config).start())
    assert after[0] >= before[0] and after[1] >= before[1]


def test_orphaned_daemons_are_adopted_and_later_ended(machine, daemon):
    app = App(machine)
    app.do("throw=5")
    relay = daemon.embedded("lttng-relayd")
    daemon.stop(signal.SIGKILL)
    account = app.do("throw=6 collect=2")
    scrape = daemon.start().caught_up()
    assert_exact(scrape, account)
    assert scrape.gaps() == {} and daemon.embedded("lttng-relayd") == relay
    daemon.stop()
    app.exit()
    eventually(lambda: machine.processes() == {})


def test_a_restart_that_ends_its_own_daemons_keeps_the_counters_and_counts_a_gap(machine, daemon):
    app = App(machine)
    app.do("throw=5")
    daemon.stop()
    daemon.start()
    assert daemon.scrape().sum("dotnet_exceptions_total") == 5
    eventually(lambda: app.do("throw=1") and daemon.scrape().sum("dotnet_exceptions_total") > 5)
    assert daemon.scrape().gaps() == {"restart": 1}


@pytest.mark.parametrize("harm", ["zeroed", "cut", "another-boot"])
def test_an_unusable_checkpoint_means_a_clean_start(machine, services, harm):
    daemon = Daemon(machine, lttng=services.config).start()
    machine.run(*traced("throw=5"))
    daemon.caught_up()
    daemon.stop()
    content = bytearray((STATE / "checkpoint").read_bytes())
    if harm == "another-boot":
        (machine.folder / "boot_id").write_text("0" * 36)
        machine.run(
            "mount", "--bind", machine.folder / "boot_id", "/proc/sys/kernel/random/boot_id"
        )
    elif harm == "cut":
        del content[100:]
    else:
        content = bytes(len(content))
    (STATE / "checkpoint").write_bytes(content)
    try:
        daemon.start()
    finally:
        machine.run("umount", "/proc/sys/kernel/random/boot_id", check=False)
    machine.run(*traced("throw=2"))
    scrape = daemon.caught_up()
    assert scrape.sum("dotnet_exceptions_total") == 2
    assert scrape.gaps() == {"checkpoint_unusable": 1}
    assert len(sessions(machine)) == 1


@pytest.mark.parametrize("way", ["interrupt", "interrupt-while-stalled", "cleanup"])
def test_a_stop_for_good_leaves_nothing_of_its_own(machine, services, way):
    daemon = Daemon(machine, lttng=services.config).start()
    machine.run(*traced("throw=5"))
    daemon.caught_up()
    foreign = next(services.output.iterdir()) / "someone-elses-20270101-000000"
    foreign.mkdir()
    if way == "interrupt-while-stalled":
        machine.run(*traced("throw=1"), env=DIES_IN_MID_WRITE, check=False)
    daemon.stop(signal.SIGTERM if way == "cleanup" else signal.SIGINT)
    if way == "cleanup":
        machine.run(CLRTAP, "cleanup", "--config", daemon.config_file)
    eventually(lambda: sessions(machine) == [])
    assert list(services.output.glob("*/*")) == [foreign]
    eventually(lambda: shared_memory_in_use() < 100_000)


def test_a_valid_reload_keeps_counts_exact_and_an_invalid_one_is_refused(machine, daemon):
    app = App(machine)
    app.begin("throw=40000 collect-often=50 throw-paced=1000 " * 12)
    seen = set(sessions(machine))
    for jit in (False, True, False):  # Each needs other tracepoints, and so a new session.
        daemon.reload(metrics={"jit": jit})
        eventually(lambda: len(now := sessions(machine)) == 1 and now[0] not in seen)
        seen.update(sessions(machine))
        eventually(lambda: shared_memory_in_use() < 20 * 2**20)
    account = app.finish()

    for config in ({"metrics": {"jit": "perhaps"}}, {"state_dir": "/run/elsewhere"}):
        refusals = daemon.log().count("keeping the old config")
        daemon.configure(**config)
        daemon.process.send_signal(signal.SIGHUP)
        eventually(lambda: daemon.log().count("keeping the old config") > refusals)
    scrape = daemon.caught_up()
    assert_exact(scrape, account)
    assert scrape.gaps() == {} and "dotnet_jit" not in scrape.text
    assert scrape.sum("clrtap_dropped_total", reason="config_refused") == 2

    daemon.reload(web={"listen_address": "127.0.0.1:10465"})
    assert_exact(daemon.scrape(), account)
