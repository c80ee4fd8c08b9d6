"""The Kubernetes manifests give an app and the daemon all that they need."""

import re
import signal

import pytest
from harness.app import App, assert_exact
from harness.bridge import WAIT_FILE
from harness.daemon import Daemon
from harness.doctor import Diagnosis
from harness.lttng import Lttng
from harness.machine import CLRTAP, SOURCE
from harness.pods import BRIDGE, app_command, example_pod, manifests, start_daemon_set
from harness.waiting import eventually

WORK = "allocate=200 throw=1000 collect=1 collect=2"


def test_a_pod_is_counted_and_named_by_the_daemon_set(machine):
    daemon = Daemon(machine)
    inside = start_daemon_set(machine, daemon)
    eventually(daemon.is_ready)
    apps = [App(machine, app_command(machine)) for _ in range(2)]
    apps[0].do(WORK)
    scrape = daemon.caught_up()
    infos = scrape.series("dotnet_process_info", app="Workload", pid=1, user=1654)
    assert len(infos) == 2
    for app, info in zip(apps, sorted(infos, key=lambda info: thrown(scrape, info), reverse=True)):
        assert_exact(scrape, app.account, pid_ns=info.labels["pid_ns"])
    assert scrape.sum("dotnet_process_running") == 2 and scrape.gaps() == {}
    assert Diagnosis(machine, program=[*inside, CLRTAP]).text.count("its events arrive") == 2
    assert machine.run(*inside, CLRTAP, "capture").stdout.startswith("/var/lib/clrtap/incidents/")
    apps[0].exit()
    eventually(lambda: daemon.scrape().sum("dotnet_process_running") == 1)


def thrown(scrape, info):
    return scrape.sum("dotnet_exceptions_total", pid_ns=info.labels["pid_ns"])


def test_a_pod_finds_a_daemon_set_that_starts_later_and_is_then_replaced(machine):
    app = App(machine, app_command(machine))
    daemon = Daemon(machine)
    for _ in range(2):
        start_daemon_set(machine, daemon)
        eventually(daemon.is_ready)
        assert_counted_from_now_on(daemon, app)
        daemon.stop()


def assert_counted_from_now_on(daemon, app):
    def exceptions():
        return sum(each.value for each in daemon.caught_up().series("dotnet_exceptions_total"))

    at_first = exceptions()
    eventually(lambda: app.do("throw=1") and exceptions() > at_first, 30)
    before = exceptions()
    app.do("throw=500")
    assert exceptions() == before + 500


def docker_volumes():
    """The host's path of each `-v` in the documented `docker run`."""
    return re.findall(r" -v (/\S+?):", (SOURCE / "docs/fleet.md").read_text())


def test_the_docker_recipe_mounts_only_folders_as_the_pod_does():
    # Docker makes a folder for a path that is missing, even where a file belongs.
    mounts = [mount["mountPath"] for mount in example_pod()["containers"][0]["volumeMounts"]]
    assert mounts == ["/usr/lib/clrtap", "/run/lttng"]
    assert docker_volumes() == ["/srv/clrtap-libraries", "/run/lttng"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_a_container_starts_before_the_hosts_daemon_and_outlives_it(machine, how):
    app = App(machine, app_command(machine))
    services = Lttng(machine).start()
    daemon = Daemon(machine, lttng=services.config).start()
    assert_counted_from_now_on(daemon, app)
    if how == signal.SIGKILL:
        services.kill("sessiond")
    else:
        services.signal("sessiond", how)
        services.daemons["sessiond"].wait(20)
    services.start("sessiond")
    assert_counted_from_now_on(daemon, app)


def test_a_pod_that_mounts_the_wait_file_as_in_the_first_release_is_counted(machine):
    pod = example_pod()
    pod["volumes"].append({"name": "wait", "hostPath": {"path": WAIT_FILE, "type": "FileOrCreate"}})
    mount = {"name": "wait", "mountPath": WAIT_FILE, "readOnly": True}
    pod["containers"][0]["volumeMounts"].append(mount)
    app = App(machine, app_command(machine, pod=pod))
    assert_counted_from_now_on(Daemon(machine).start(), app)


def test_an_unprivileged_service_names_a_container_from_its_events(machine, services):
    # The session daemon obeys the group "tracing", which its package has made.
    daemon = Daemon(
        machine, user=1, state_dir=str(machine.folder_of(1)), lttng={"start_daemons": False}
    )
    command = [CLRTAP, "run", "--config", daemon.config_file]
    machine.start(*command, user=1, extra_groups=["tracing"])
    eventually(daemon.is_ready)
    app = App(machine, app_command(machine))
    account = app.do(WORK)
    assert_exact(daemon.caught_up(), account, app="Workload", pid=1)


def test_the_example_has_the_variables_that_clrtap_prints(machine):
    (app,) = manifests("example-app.yaml")["Pod"]["spec"]["containers"]
    printed = machine.run(CLRTAP, "env", "--format", "docker").stdout
    listed = [f"{variable['name']}={variable['value']}" for variable in app["env"]]
    assert listed == printed.replace(str(BRIDGE), "/usr/lib/clrtap").splitlines()


def test_the_pod_monitor_selects_the_daemon_sets_port():
    template = manifests("daemonset.yaml")["DaemonSet"]["spec"]["template"]
    monitor = manifests("podmonitor.yaml")["PodMonitor"]["spec"]
    assert monitor["selector"]["matchLabels"].items() <= template["metadata"]["labels"].items()
    (port,) = template["spec"]["containers"][0]["ports"]
    assert port == {"name": monitor["podMetricsEndpoints"][0]["port"], "containerPort": 10464}
