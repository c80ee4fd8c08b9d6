"""A real app under GC pressure, through clrtap, to an alert in real Prometheus.

A minute in the rules lasts a second here. CLRTAP_TEST_MINUTE=60 runs them as they are shipped.
"""

import os

import pytest
from harness.backends import Prometheus
from harness.daemon import Daemon
from harness.named import named_app
from harness.rules import quickened_rules
from harness.waiting import eventually

MINUTE = int(os.environ.get("CLRTAP_TEST_MINUTE", 1))


@pytest.mark.parametrize("sum_by_app", [False, True], ids=["by_pid", "by_app"])
def test_gc_pressure_fires_for_the_sick_app_alone(machine, sum_by_app):
    prometheus = Prometheus(machine, rule_files=quickened_rules(machine.folder, MINUTE))
    Daemon(machine, prometheus={"sum_by_app": sum_by_app}).start()
    named_app(machine, "Healthy").begin("allocate=1 throw=1 sleep=500 " * 2000)
    sick = named_app(machine, "Sick")
    sick.begin("retain=30 " + "collect=2 sleep=60 " * (400 * MINUTE + 1000))

    def firing():
        alerts = prometheus.api("alerts")["alerts"]
        return {a["labels"]["alertname"]: a for a in alerts if a["state"] == "firing"}

    eventually(lambda: "DotnetTimeInGcHigh" in firing(), 60 + 12 * MINUTE, 0.5)
    alert = firing()["DotnetTimeInGcHigh"]
    assert alert["annotations"]["description"].startswith("Sick on 127.0.0.1:10464 is paused ")
    assert alert["labels"].get("pid") == (None if sum_by_app else str(sick.pid))
    assert prometheus.value('process:dotnet_gc_paused:ratio_rate5m{app="Healthy"}') < 0.1
    ever_fired = 'count by (app) (count_over_time(ALERTS{app!="",alertstate="firing"}[1h]))'
    assert [s["metric"] for s in prometheus.api("query", query=ever_fired)["result"]] == [
        {"app": "Sick"}
    ]
    groups = prometheus.api("rules")["groups"]
    assert [r["name"] for g in groups for r in g["rules"] if r["health"] == "err"] == []

    sick.process.kill()
    eventually(lambda: "DotnetTimeInGcHigh" not in firing(), 30 + 2 * MINUTE)
