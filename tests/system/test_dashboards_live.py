"""Every query of every dashboard, against real Prometheus and graphite-web."""

import json
from statistics import mean

import pytest
from harness import shop as known
from harness.grafana import DASHBOARDS
from harness.machine import SOURCE
from harness.waiting import eventually

# Panels and marks that this test does not feed.
NOT_RUN = {
    "Exceptions by type",
    "Pool threads",
    "Pool queue",
    "Pool throughput",
    "Pool adjustments",
    "Untraced processes",
    "Incidents",
}


def soon(check, *arguments):
    eventually(lambda: check(*arguments), timeout=60, interval=1)


def about(rate):
    return pytest.approx(rate, rel=0.15)


def check_variables(board, backend):
    expected = {
        "prometheus": {"job": ["central", "clrtap"], "instance": [known.SCRAPED], "host": []},
        "central": {"job": ["central", "clrtap"], "instance": [known.SCRAPED], "host": ["web-02"]},
        "graphite": {"host": ["down", "web-01"], "app": ["Shop_Api", "Sick"]},
    }[backend]
    for name, variable in board.variables.items():
        if variable["type"] == "query":
            assert board.options(name) == ({"app": ["Shop.Api", "Sick"]} | expected)[name]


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
    methods = board.latest("Exceptions by catching method")
    assert [rate for name, rate in methods.items() if name.endswith("Catch")] == [
        about(known.EXCEPTIONS)
    ]


def check_fleet(board):
    app = board.values["app"]
    for level, name in (("app", app), ("host", next(iter(board.latest("Exceptions by host"))))):
        assert board.latest(f"Exceptions by {level}")[name] == about(known.EXCEPTIONS)
        assert board.latest(f"Allocation by {level}")[name] == about(known.ALLOCATED)
        assert board.latest(f"Lock waits by {level}")[name] == about(known.LOCK_WAITS)
        assert name in board.latest(f"p99 pause by {level}")
    assert list(board.latest("Paused share by app")) == ["Sick", app]
    assert list(board.latest("Gen2 collections by app")) == ["Sick", app]


def check_pipeline(board):
    assert board.latest("Hosts that see") == board.latest("Blind hosts") == {"hosts": 1}
    assert board.latest("Traced processes") == {"processes": 3}
    assert list(board.latest("Blind hosts first").items()) in (
        [(known.UNREACHABLE, 1), (known.SCRAPED, 0)],
        [("down", 1), ("web-01", 0)],
    )


def check_graphite_alerts(graphite):
    file = SOURCE / "deploy/grafana/provisioning/alerting/graphite.json"
    firing = {}
    for rule in json.loads(file.read_text())["groups"][0]["rules"]:
        query, reduce, threshold = (step["model"] for step in rule["data"])
        target = query["target"].replace("dotnet.", f"{known.PREFIX}.")
        series = graphite.render(target, 5)
        # Grafana tells one alert from another by these.
        names = [one["tags"]["name"] for one in graphite.series(target, 5)]
        assert len(set(names)) == len(names) > 1
        reducer = {"mean": mean, "max": max}[reduce["reducer"]]
        (limit,) = threshold["conditions"][0]["evaluator"]["params"]
        firing[rule["title"]] = [name for name, points in series.items() if reducer(points) > limit]
    assert firing == {
        "DotnetTimeInGcHigh": ["web-01.Sick.0"],
        "DotnetGcPausesLong": [],
        "ClrtapBlind": ["down"],
    }


@pytest.fixture
def shop(machine):
    shop = known.Shop(machine)
    yield shop
    shop.stop()


def test_every_query_gives_data_and_the_main_ones_the_known_rates(shop):
    for backend in ("prometheus", "central", "graphite"):
        for name in DASHBOARDS:
            board = shop.board(backend, name)
            soon(check_variables, board, backend)
            for title in board.panels.keys() - NOT_RUN:
                soon(board.panel, title)
            for mark in board.marks.keys() - NOT_RUN:
                soon(board.mark, mark)

    for backend in ("prometheus", "graphite"):
        soon(check_application, shop.board(backend, "application"))
        soon(check_fleet, shop.board(backend, "fleet"))
        soon(check_pipeline, shop.board(backend, "pipeline"))
        (gap,) = shop.board(backend, "application").mark("Gaps in the data")
        assert gap.endswith("restart")
    soon(check_graphite_alerts, shop.graphite)
