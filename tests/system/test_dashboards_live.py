"""Every query of every dashboard, against real Prometheus and graphite-web."""

import re

import pytest
from harness import shop as known
from harness.daemon import Daemon
from harness.hosts import Host, Network
from harness.stack import SCRAPED, UNREACHABLE, Stack
from harness.waiting import eventually, eventually_passes

BACKENDS = ("prometheus", "graphite")
DASHBOARDS = ("fleet", "application", "pipeline")
SICK = {"prometheus": "Sick.App", "graphite": "Sick_App"}
CENTRAL_PANEL = "Hosts behind a collector"


def soon(check, *arguments):
    eventually_passes(lambda: check(*arguments), timeout=60, interval=1)


def about(rate):
    return pytest.approx(rate, rel=0.15)


def check_variables(board):
    expected = {
        "prometheus": {"job": ["clrtap"], "instance": [SCRAPED], "host": []},
        "graphite": {"host": ["down", "web-01"]},
    }[board.BACKEND] | {"app": [board.values["app"], SICK[board.BACKEND]]}
    for name, variable in board.variables.items():
        if variable["type"] == "query":
            assert board.options(name) == expected[name]


def check_application(board):
    assert board.latest("Processes") == {"processes": 2}
    assert board.latest("Allocation rate") == {"allocated": about(known.ALLOCATED)}
    assert board.latest("Allocation")["loh"] == about(known.ALLOCATED / 6)
    assert board.latest("Exception rate") == {"exceptions": about(known.EXCEPTIONS)}
    assert board.latest("Lock waits") == {"waits": about(known.LOCK_WAITS)}
    assert board.latest("Collections by reason")["induced"] == about(known.INDUCED)
    assert board.latest("Gen2 rate")["gen2"] == about(board.latest("Collections")["gen2"])
    assert 0 < board.latest("Paused, worst process")["paused"] < 0.1
    assert 0 < board.latest("Heap")["heap"] < 100e6, "the exited process's 150 MiB are left out"
    assert len(board.latest("Paused share")) == 2
    assert max(board.latest("Exceptions by type").values()) == about(known.EXCEPTIONS)
    methods = board.latest("Exceptions by catching method")
    assert [rate for name, rate in methods.items() if name.endswith("Catch")] == [
        about(known.EXCEPTIONS)
    ]


def check_marks(stack, backend):
    board = stack.board(backend, "application")
    assert board.marks.keys() == {"Gaps in the data", "Incidents"}
    (incident,) = stack.board(backend, "application", app="Sick.App").mark("Incidents") or [""]
    assert "paused_share" in incident
    assert board.mark("Incidents") == {}
    reasons = {re.split("[ .]", name)[-1] for name in board.mark("Gaps in the data")}
    assert "restart" in reasons and "ring_overrun" not in reasons


def check_fleet(board):
    app = board.values["app"]
    for level, name in (("app", app), ("host", next(iter(board.latest("Exceptions by host"))))):
        assert board.latest(f"Exceptions by {level}")[name] == about(known.EXCEPTIONS)
        assert board.latest(f"Allocation by {level}")[name] == about(known.ALLOCATED)
        assert board.latest(f"Lock waits by {level}")[name] == about(known.LOCK_WAITS)
        assert name in board.latest(f"p99 pause by {level}")
    assert list(board.latest("Paused share by app")) == [SICK[board.BACKEND], app]
    assert list(board.latest("Gen2 collections by app")) == [SICK[board.BACKEND], app]


def check_pipeline(board):
    assert board.latest("Hosts that see") == board.latest("Blind hosts") == {"hosts": 1}
    assert board.latest("Traced processes") == {"processes": 3}
    assert list(board.latest("Blind hosts first").items()) in (
        [(UNREACHABLE, 1), (SCRAPED, 0)],
        [("down", 1), ("web-01", 0)],
    )


def check_graphite_alerts(stack):
    calm = {"web-01.Shop_Api.0": False, "web-01.Shop_Api.1": False, "web-01.Sick_App.0": False}
    assert stack.graphite_alert("DotnetTimeInGcHigh") == calm | {"web-01.Sick_App.0": True}
    assert stack.graphite_alert("DotnetGcPausesLong") == calm
    assert stack.graphite_alert("ClrtapBlind") == {"down": True, "web-01": False}


@pytest.fixture
def stack(machine):
    return Stack(machine)


@pytest.fixture
def shop(machine, stack):
    shop = known.Shop(machine, stack)
    yield shop
    shop.stop()


def test_every_query_gives_data_and_the_main_ones_the_known_rates(stack, shop):
    for backend in BACKENDS:
        for name in DASHBOARDS:
            board = stack.board(backend, name)
            soon(check_variables, board)
            for title in board.panels.keys() - {CENTRAL_PANEL}:
                soon(board.panel, title)

        soon(check_application, stack.board(backend, "application"))
        soon(check_fleet, stack.board(backend, "fleet"))
        soon(check_pipeline, stack.board(backend, "pipeline"))
        soon(check_marks, stack, backend)
    soon(check_graphite_alerts, stack)


def test_hosts_behind_a_central_collector(machine, stack):
    network = Network(machine)
    Daemon(machine, graphite=stack.graphite_config, **network.collector_config).start()
    hosts = [Host(network, name).start_sender() for name in ("far-1", "far-2")]
    for host in hosts:
        eventually(host.is_ready, timeout=60, interval=0.3)
        host.app().begin("throw=10 collect=2 sleep=500 " * 1000)

    def check_both_are_shown(backend):
        application = stack.board(backend, "application", app="Workload")
        assert {"far-1", "far-2"} <= set(application.options("host"))
        assert application.latest("Processes") == {"processes": 2}
        assert len(application.latest("Paused share")) == 2
        both = application.latest("Exception rate")["exceptions"]
        application.values["host"] = "far-2"
        assert application.latest("Exception rate") == {"exceptions": about(both / 2)}
        assert application.latest("Heap")["heap"] > 0
        ranked = stack.board(backend, "fleet").latest("Paused share by host")
        assert {name.split()[0] for name in ranked} == {"far-1", "far-2"}

    def check_one_is_silent(backend):
        assert stack.board(backend, "pipeline").latest(CENTRAL_PANEL) == {"far-1": 1, "far-2": 0}

    for backend in BACKENDS:
        soon(check_both_are_shown, backend)
    hosts[0].plug("down")
    for backend in BACKENDS:
        soon(check_one_is_silent, backend)

    def check_the_alert():
        assert stack.graphite_alert("ClrtapHostSilent") == {"far-1": True, "far-2": False}

    soon(check_the_alert)
