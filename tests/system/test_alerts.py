"""Every alert's firing and quiet cases, in `promtool test rules`."""

import re
import subprocess

import pytest
import yaml
from harness.machine import SOURCE
from harness.rules import RULE_FILES

ALERTS = {
    rule["alert"]: rule
    for file in RULE_FILES
    for group in yaml.safe_load(file.read_text())["groups"]
    for rule in group["rules"]
    if "alert" in rule
}


def rising(per_second, minutes=30):
    return f"0+{per_second * 60}x{minutes}"


def pauses(over_half_a_second):
    bucket = 'dotnet_gc_pause_duration_seconds_bucket{gc_heap_generation="gen2",le="%s"}'
    return {bucket % "0.5": "0+60x30", bucket % "+Inf": f"0+{60 + over_half_a_second}x30"}


def heap(values, gen2_per_minute=1):
    size = 'dotnet_gc_last_collection_heap_size_bytes{gc_heap_generation="gen2"}'
    return {size: values, GEN2: f"0+{gen2_per_minute}x240"}


RUNNING = "dotnet_process_running"
PAUSED = "dotnet_gc_pause_time_seconds_total"
GEN2 = 'dotnet_gc_collections_total{gc_heap_generation="gen2"}'
BY_REASON = 'dotnet_gc_collections_by_reason_total{reason="%s",kind="blocking"}'
ALLOCATED = 'dotnet_gc_heap_total_allocated_bytes_total{heap="%s"}'
THROWN = "dotnet_exceptions_total"
WAITED = "dotnet_monitor_lock_wait_time_seconds_total"
ADJUSTED = 'dotnet_thread_pool_adjustments_total{reason="%s"}'
QUEUED = "dotnet_thread_pool_queue_length"
GAPS = 'clrtap_data_gaps_total{reason="%s"}'
STARTED = "process_start_time_seconds"
DROPPED = 'clrtap_dropped_total{reason="%s"}'

# The minute at which to look, the cases that fire, and those that stay quiet. A case has series
# with a point a minute. It is of one running process and a ready clrtap, unless it says otherwise.
CASES = {
    "DotnetTimeInGcHigh": (
        30,
        [
            {PAUSED: rising(0.2)},
            {PAUSED: rising(0.2), RUNNING: None},  # Seen by a central collector.
            {PAUSED: rising(2), RUNNING: "10x30"},  # Summed by app.
        ],
        [
            {PAUSED: rising(0.05)},
            {PAUSED: "0x27 60x2"},
            {PAUSED: rising(0.2), RUNNING: "1x28 0 0"},
            {PAUSED: rising(0.5), RUNNING: "10x30"},
        ],
    ),
    "DotnetGcPausesLong": (30, [pauses(0.5)], [pauses(0), pauses(0.1)]),
    "DotnetGen2Storm": (
        30,
        [{GEN2: rising(1), PAUSED: rising(0.05)}],
        [
            {GEN2: rising(1), PAUSED: rising(0.005)},
            {GEN2: rising(0.2), GEN2.replace("gen2", "gen0"): rising(50), PAUSED: rising(0.05)},
        ],
    ),
    "DotnetInducedGcs": (
        30,
        [{BY_REASON % "induced": rising(0.5)}, {BY_REASON % "induced_compacting": rising(0.5)}],
        [{BY_REASON % "induced": rising(0.02), BY_REASON % "small_allocation": rising(9)}],
    ),
    "DotnetLargeObjectChurn": (
        30,
        [{ALLOCATED % "loh": rising(80_000_000)}],
        [{ALLOCATED % "loh": rising(9_000_000), ALLOCATED % "soh": rising(900_000_000)}],
    ),
    "DotnetHeapKeepsGrowing": (
        240,
        [heap("500000000+2000000x240")],
        [
            heap("500000000+2000000x240", gen2_per_minute=0),
            heap("500000000+20000000x39 " * 6 + "500000000"),  # Each collection frees it all.
            heap("500000000x130 2000000000x109"),  # A cache fills once.
            heap("_x90 1000000+20000000x80 1601000000x69"),  # It warms up after its start.
            heap("1000000+10000x240"),
        ],
    ),
    "DotnetExceptionSurge": (
        120,
        [{THROWN: "0+120x100 12000+3000x20"}, {THROWN: "0x100 0+3000x20"}],
        [{THROWN: rising(500, 120)}, {THROWN: "0x100 0+30x20"}, {THROWN: "_x100 0+3000x20"}],
    ),
    "DotnetLockContentionHigh": (30, [{WAITED: rising(3)}], [{WAITED: rising(0.3)}]),
    "DotnetThreadPoolStarved": (
        30,
        [{ADJUSTED % "starvation": rising(1)}, {QUEUED: "500x30"}],
        [{ADJUSTED % "climbing_move": rising(1), QUEUED: "900 900 0 " * 11}],
    ),
    "ClrtapDown": (30, [{"up": "1x20 0x9"}], [{"up": "1x27 0 0 0"}]),
    "ClrtapAbsent": (30, [{"clrtap_ready": "1x5"}], [{}]),
    "ClrtapBlind": (
        30,
        [{"clrtap_ready": "1x15 0x14"}, {"clrtap_ready": "0 0 0 1 " * 8}],
        [{"clrtap_ready": "1x28 0 0"}],
    ),
    "ClrtapHostSilent": (
        30,
        [{'clrtap_central_host_up{host="web-02"}': "1x15 0x14"}],
        [{'clrtap_central_host_up{host="web-02"}': "1x28 0 0"}],
    ),
    "ClrtapLagging": (
        30,
        [{"clrtap_lag_seconds": "0+10x30"}],
        [{"clrtap_lag_seconds": "1x30"}, {"clrtap_lag_seconds": "99x30", "clrtap_ready": "0x30"}],
    ),
    "ClrtapSilentProcesses": (
        30,
        [{"clrtap_silent_processes": "0x15 1x14"}],
        [{"clrtap_silent_processes": "0x25 1x4"}],
    ),
    "ClrtapLosingEvents": (
        30,
        [
            {GAPS % "buffer_overflow": "0x25 1x4"},
            {GAPS % "restart": "0+1x30"},
            {GAPS % "diagnostics_lost": "0x25 9x4", STARTED: "1x30"},
        ],
        [
            {GAPS % "buffer_overflow": "0 1x29"},
            {GAPS % "restart": "0x25 1x4"},
            {GAPS % "diagnostics_lost": "0x25 9x4", STARTED: "1x25 2x4"},
        ],
    ),
    "ClrtapDroppingData": (
        30,
        [{DROPPED % "graphite_queue_full": "0x25 900x4"}],
        [{DROPPED % "graphite_queue_full": "900x30", DROPPED % "http_timeout": "0+1x30"}],
    ),
    "ClrtapUntracedProcesses": (
        70,
        [{"clrtap_untraced_processes": "2x70"}],
        [{"clrtap_untraced_processes": "0x50 2x19"}],
    ),
}


def promtool_case(alert, minute, series, fires):
    usual = {RUNNING: "1", "dotnet_process_partly_instrumented": "0", "clrtap_ready": "1"}
    inputs = []
    for name, values in ({key: f"{n}x{minute}" for key, n in usual.items()} | series).items():
        metric, _, labels = name.rstrip("}").partition("{")
        process = 'app="Shop",pid="7",' if metric.startswith("dotnet_") else ""
        selector = f'{metric}{{job="clrtap",instance="web-01",{process}{labels}}}'
        inputs += [{"series": selector, "values": values.strip()}] if values else []
    check = {
        "expr": f'count(ALERTS{{alertname="{alert}",alertstate="firing"}})',
        "eval_time": f"{minute}m",
        "exp_samples": [{"labels": "{}", "value": 1}] if fires else [],
    }
    return {"name": str(series), "input_series": inputs, "promql_expr_test": [check]}


@pytest.mark.parametrize("alert", ALERTS)
def test_fires_and_stays_quiet(alert, tmp_path):
    minute, firing, quiet = CASES[alert]
    assert firing and quiet
    suite = {
        "rule_files": [str(file) for file in RULE_FILES],
        "group_eval_order": ["clrtap-recording", "clrtap-apps", "clrtap-self"],
        "tests": [
            promtool_case(alert, minute, series, series in firing) | {"interval": "1m"}
            for series in firing + quiet
        ],
    }
    (tmp_path / "suite.yaml").write_text(yaml.safe_dump(suite))
    subprocess.run(["promtool", "test", "rules", tmp_path / "suite.yaml"], check=True)


def test_every_alert_is_explained():
    subprocess.run(["promtool", "check", "rules", "--lint-fatal", *RULE_FILES], check=True)
    sections = re.split(r"^### ", (SOURCE / "docs/runbooks.md").read_text(), flags=re.M)[1:]
    entries = dict(section.split("\n", 1) for section in sections)
    assert entries.keys() == ALERTS.keys()
    for name, rule in ALERTS.items():
        assert rule["labels"]["severity"] in ("critical", "warning", "info")
        assert rule["annotations"]["runbook"] == f"docs/runbooks.md#{name.lower()}"
        assert rule["annotations"]["description"] and "{{" not in rule["annotations"]["summary"]
        assert all(f"**{part}" in entries[name] for part in ("Meaning", "Confirm", "Fix"))
