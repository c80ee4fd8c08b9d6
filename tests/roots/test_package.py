"""One package's life under real systemd, in order. tests/roots/package.sh prepares the root."""

import json
import os
import re

import pytest
from booted import Booted
from harness.app import App, assert_exact
from harness.daemon import Daemon
from harness.waiting import eventually

CONFIG = "/etc/clrtap/clrtap.yaml"
LOOPBACK = "0100007F"  # As /proc/net/tcp has it.
UNITS = ("clrtap", "clrtap-relay", "clrtap-session")
WORK = "allocate=200 throw=1000 collect=1 collect=2"
INSTALL = "apt-get install -y --no-install-recommends"


@pytest.fixture(scope="module")
def host():
    host = Booted(os.environ["CLRTAP_TEST_ROOT"])
    host.sh(f"useradd --system shop; {INSTALL} /srv/packages/first.deb")
    yield host
    print(host.sh("journalctl --no-pager --lines=150 --unit='clrtap*'"))
    host.close()


@pytest.fixture(scope="module")
def daemon(host):
    daemon = Daemon(host)
    eventually(daemon.is_ready)
    return daemon


def service(host, name, *settings):
    properties = [f"--property={setting}" for setting in ("User=shop", *settings)]
    command = ["systemd-run", "--quiet", "--pipe", f"--unit={name}", *properties]
    app = App(host, [*command, "/opt/dotnet/dotnet", "/opt/workload/Workload.dll", "serve"])
    app.pid = host.show(name, "MainPID")
    return app


@pytest.fixture(scope="module")
def app(host, daemon):
    return service(host, "shop", "EnvironmentFile=-/usr/share/clrtap/app.env")


def sessions(host):
    return re.findall(r"clrtap-[\w-]+", host.sh("lttng --no-sessiond list"))[:1]


def assert_nothing_lost(daemon, app):
    app.do(WORK)
    scrape = daemon.caught_up()
    assert_exact(scrape, app.account, app="Workload", pid=app.pid)
    assert scrape.gaps() == {}


def test_counts_are_exact_through_the_sandbox(host, daemon, app):
    assert_nothing_lost(daemon, app)
    assert daemon.scrape().series("dotnet_process_info", user="shop", unit="shop.service")
    eventually(lambda: host.show("clrtap", "StatusText") == "ready")


def test_another_user_reaches_the_diagnostics_socket(host, daemon):
    app = service(host, "typed", "EnvironmentFile=-/usr/share/clrtap/app-diagnostics.env")

    def types():
        app.do("throw=1")
        return daemon.scrape().series("dotnet_exceptions_by_type_total", pid=app.pid)

    eventually(types)
    app.exit()


def test_dashboards_rules_and_pages_are_installed(host):
    host.sh("cd /usr/share/clrtap; ls grafana-dashboards/*/fleet.json prometheus/rules/apps.yaml")
    host.sh("ls /usr/share/man/man?/clrtap*.gz /usr/share/bash-completion/completions/clrtap")


@pytest.mark.parametrize("unit", UNITS)
def test_units_are_hardened(host, unit):
    host.sh(f"systemd-analyze security --threshold=20 {unit}.service")
    assert host.sh(f"systemd-analyze verify --man=no {unit}.service") == ""
    if pid := int(host.show(unit, "MainPID")):
        status = host.sh(f"cat /proc/{pid}/status")
        assert re.search(r"CapBnd:\s0+\n", status) and re.search(r"Seccomp:\s2\n", status)
        assert host.sh(f"stat -c %U /proc/{pid}") == "clrtap"


def ports(host):
    sockets = [line.split() for line in host.sh("cat /proc/net/tcp*").splitlines()]
    listening = [fields[1].split(":") for fields in sockets if fields[3] == "0A"]
    return {(address, int(port, 16)) for address, port in listening}


def test_only_loopback_is_open(host):
    # 5345 is the session daemon's, for its Java and Python agents.
    assert ports(host) == {(LOOPBACK, port) for port in (5342, 5343, 5344, 5345, 10464)}


def test_an_app_that_has_not_opted_in_is_untouched(host, daemon, app):
    assert "no findings" in host.sh("clrtap doctor")
    other = service(host, "other")
    other.do(WORK)
    assert "lttng" not in host.sh(f"cat /proc/{other.pid}/maps")
    assert not daemon.caught_up().series("dotnet_process_info", pid=other.pid)
    assert "EnvironmentFile=-/usr/share/clrtap/app.env" in host.sh("clrtap doctor", status=1)
    other.exit()


def test_a_reload_is_checked(host, daemon):
    pid = host.show("clrtap", "MainPID")
    host.sh(f"cp {CONFIG} /root/good; echo 'no_such_key: 1' >>{CONFIG}")
    host.sh("systemctl reload clrtap", status=1)
    host.sh(f"cp /root/good {CONFIG}; echo 'log_level: debug' >>{CONFIG}; systemctl reload clrtap")
    eventually(lambda: "has been reloaded" in host.sh("journalctl --unit=clrtap"))
    assert host.show("clrtap", "MainPID") == pid and daemon.is_ready()


def test_the_daemon_may_trim_the_relays_ring(host, daemon, app):
    host.sh(f"sed -i 's/#before: 60s/before: 1s/' {CONFIG}; systemctl reload clrtap")
    app.do("throw=10000 sleep=20 " * 15)
    assert daemon.caught_up().sum("clrtap_read_bytes_total") > 15e6
    most = (2 * os.cpu_count() + 2) * 2**20
    eventually(lambda: int(host.sh("du -sb /run/clrtap/relay").split()[0]) < most, 60, 1)


@pytest.mark.parametrize(
    "action",
    [
        "systemctl restart clrtap",
        "systemctl kill --signal=KILL clrtap",
        "systemctl kill --signal=STOP clrtap",  # For the watchdog to notice.
        f"{INSTALL} /srv/packages/later.deb",
    ],
    ids=["restart", "crash", "hang", "upgrade"],
)
def test_nothing_is_lost_over(host, daemon, app, action):
    def lasting():
        return sessions(host), host.show("clrtap-relay", "MainPID"), host.sh(f"cat {CONFIG}")

    before, pid = lasting(), host.show("clrtap", "MainPID")
    app.begin("throw=200 collect=0 sleep=100 " * 50)
    host.sh(action)
    app.finish()
    eventually(lambda: host.show("clrtap", "MainPID") not in (pid, "0"), timeout=150)
    eventually(daemon.is_ready)
    assert_nothing_lost(daemon, app)
    assert lasting() == before


@pytest.mark.parametrize("unit", ["clrtap-relay", "lttng-sessiond"])
def test_it_heals_after_a_restart_of(host, daemon, unit):
    before = sessions(host)
    host.sh(f"systemctl restart {unit}")
    eventually(lambda: sessions(host) not in (before, []) and daemon.is_ready(), timeout=60)
    newcomer = service(host, f"after-{unit}", "EnvironmentFile=/usr/share/clrtap/app.env")
    newcomer.do(WORK)
    assert_exact(daemon.caught_up(), newcomer.account, pid=newcomer.pid)
    newcomer.exit()


@pytest.mark.parametrize(
    "action",
    ["systemctl stop clrtap", f"echo '[' >{CONFIG}; ! systemctl restart clrtap"],
    ids=["stop", "broken-config"],
)
def test_the_session_ends_for_good_after(host, daemon, action):
    assert sessions(host)
    host.sh(action)
    eventually(lambda: host.show("clrtap-relay", "ActiveState") == "inactive")
    assert sessions(host) == [] and host.show("clrtap-session", "Result") == "success"
    # The service must also do without the two keys that the installed config sets.
    host.sh(f"echo 'log_level: info' >{CONFIG}; systemctl start clrtap")
    eventually(daemon.is_ready)
    host.sh("test -e /run/clrtap/checkpoint")


def test_the_relay_opens_to_producers_when_told(host):
    folder = "/run/systemd/system/clrtap-relay.service.d"
    host.sh(
        f"mkdir {folder};"
        f"printf '[Service]\\nEnvironment=PRODUCER_ADDRESS=0.0.0.0' >{folder}/a.conf;"
        f"systemctl daemon-reload; systemctl restart clrtap-relay; rm -r {folder}"
    )
    eventually(lambda: {("00000000", 5342), ("00000000", 5343), (LOOPBACK, 5344)} <= ports(host))
    host.sh("systemctl daemon-reload")


def test_a_purge_leaves_nothing_and_the_app_runs_on(host, app):
    user = host.sh("id -u clrtap")
    host.sh("apt-get purge -y clrtap")
    assert sessions(host) == []
    assert host.sh(f"grep -h clrtap /etc/passwd /etc/group; pgrep -u {user}", status=1) == ""
    left = host.sh(f"find / /run /dev/shm -xdev -name '*clrtap*' -o -uid {user}")
    assert left == "/srv/ansible/roles/clrtap"
    assert "clrtap" not in host.sh("systemctl list-units --all")
    app.do(WORK)
    app.exit()
    service(host, "shop-again", "EnvironmentFile=-/usr/share/clrtap/app.env").exit()


def test_the_ansible_role_sets_a_host_up_once(host, daemon):
    def changes(status=0, **variables):
        variables |= {"clrtap_package_file": "/srv/packages/first.deb"}
        (host.files / "root/vars.json").write_text(json.dumps(variables))
        output = host.sh(
            "printf '[dotnet]\\nlocalhost ansible_connection=local\\n' >/root/hosts; cd /root;"
            "LC_ALL=C.UTF-8 ansible-playbook -i hosts -e @vars.json /srv/ansible/site.yaml",
            status,
        )
        return int(re.search(r" changed=(\d+)", output)[1])

    def is_counted():
        return daemon.scrape().series("dotnet_process_info", unit="sleeper.service", team="a")

    (host.files / "etc/systemd/system/sleeper.service").write_text(
        "[Service]\nUser=shop\nExecStart=/opt/dotnet/dotnet /opt/workload/Workload.dll sleep=900000"
    )
    host.sh("systemctl start sleeper")
    wanted = {
        "clrtap_config": {
            "processes": {"rules": [{"match": {"user": "shop"}, "labels": {"team": "a"}}]}
        },
        "clrtap_restart_units": True,
    }
    assert changes(clrtap_units=["sleeper.service"], **wanted) > 0
    eventually(is_counted)
    assert changes(clrtap_units=["sleeper.service"], **wanted) == 0
    assert changes(status=2, clrtap_config={"no_such_key": 1}) == 0
    assert changes(**wanted) > 0
    assert "lttng" not in host.sh(f"cat /proc/{host.show('sleeper', 'MainPID')}/maps")
