"""PerfView's public traces, which are kept beside the repository, give their known values."""

import json

import pytest
from harness.machine import SOURCE
from harness.replay import replay, replayed

TRACES = SOURCE.parent / "shared/traces"
pytestmark = pytest.mark.skipif(not TRACES.is_dir(), reason="../shared/traces is absent")


@pytest.mark.parametrize(
    "pid, collections, pause, contentions, exceptions",
    [(5747, [2, 1, 0], 29_221_289, 6, 2), (5767, [6, 1, 1], 128_115_602, 64, 0)],
)
def test_clr_only(machine, pid, collections, pause, contentions, exceptions):
    scrape = replayed(machine, TRACES / "clr-only.trace.zip")
    by_generation = scrape.by("gc_heap_generation", "dotnet_gc_collections_total", pid=pid)
    assert list(by_generation.values()) == collections
    assert round(scrape.sum("dotnet_gc_pause_time_seconds_total", pid=pid) * 1e9) == pause
    assert scrape.sum("dotnet_monitor_lock_contentions_total", pid=pid) == contentions
    assert scrape.sum("dotnet_exceptions_total", pid=pid) == exceptions


def test_clr_only_types_and_heap(machine):
    scrape = replayed(machine, TRACES / "clr-only.trace.zip")
    assert scrape.by("error_type", "dotnet_exceptions_by_type_total") == {
        "System.IO.IOException": 2,
        "other": 0,
    }
    sizes = scrape.by("gc_heap_generation", "dotnet_gc_last_collection_heap_size_bytes", pid=5767)
    assert sizes == {"gen0": 24, "gen1": 1_589_856, "gen2": 8_712_264, "loh": 256_368}
    assert not scrape.series("dotnet_gc_heap_total_allocated_bytes_total")

    lint = machine.run("promtool", "check", "metrics", input=scrape.text, check=False)
    assert [line.split()[0] for line in lint.stderr.splitlines()] == [
        "dotnet_thread_pool_thread_count"
    ]


def test_netcoreapp31(machine):
    scrape = replayed(machine, TRACES / "netcoreapp31.trace.zip")
    assert scrape.sum("dotnet_gc_heap_total_allocated_bytes_total", pid=27661) == 106_736
    assert not any(series.value for series in scrape.series("dotnet_gc_collections_total"))


def test_kernel_only(machine):
    result = replay(machine, TRACES / "kernel-only.trace.zip", check=False)
    assert result.returncode == 1 and "no CLR events" in result.stderr and not result.stdout


@pytest.mark.parametrize("name, events", [("problem_alignment", 2), ("validation_006", 5)])
def test_events_that_feed_no_metric(machine, name, events):
    result = replay(machine, TRACES / f"{name}.zip", "json")
    document = json.loads(result.stdout)
    assert document["metrics"]["clrtap_events_total"][0]["value"] == events
    assert document["processes"] == [] and "feeds a metric" in result.stderr
