"""`clrtap replay` on a .nettrace file that the runtime has written."""

import time

import pytest
from harness.app import allocated, assert_exact
from harness.diagnostics import BY_TYPE, needs_net6, record_nettrace, runtime_major
from harness.replay import points, replay, replayed
from harness.scrape import Scrape

pytestmark = [pytest.mark.every_runtime, needs_net6]


def test_a_nettrace_gives_the_runtimes_own_counts(machine):
    started = time.time()
    steps = "allocate=1200 throw=300 rethrow=5 collect=1 collect=2 contend=3".split()
    file, account = record_nettrace(machine, *steps)
    scrape = replayed(machine, file)
    assert_exact(scrape, account, app="Workload")
    assert scrape.sum("dotnet_gc_heap_total_allocated_bytes_total") == allocated(account)
    assert scrape.sum("dotnet_monitor_lock_contentions_total") == account["contentions"]
    assert scrape.sum(BY_TYPE, error_type="System.FormatException") == 15
    collections = scrape.sum("dotnet_gc_collections_total")
    assert scrape.sum("dotnet_gc_pause_duration_seconds_count") >= collections
    (info,) = scrape.series("dotnet_process_info")
    assert info.labels["runtime_version"].startswith(f"{runtime_major()}.")
    assert scrape.gaps() == {}

    flushes = points(replay(machine, file, "graphite").stdout)
    assert started - 1 < max(flushes) < time.time() + 11
    assert flushes[max(flushes)]["dotnet.unknown.Workload.0.exceptions.total"] == 315
    assert "System.InvalidOperationException" in replay(machine, file).stdout


def test_a_cut_nettrace_gives_what_it_has_and_says_so(machine):
    file, _ = record_nettrace(machine, "throw=20000")
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    result = replay(machine, file, "prometheus", check=False)
    assert result.returncode == 1 and "truncated" in result.stderr
    assert 0 < Scrape(result.stdout).sum("dotnet_exceptions_total") < 20000

    for start, cause in (whole[:50], "truncated"), (b"Nettrace" + bytes(99), "versions 4 and 5"):
        file.write_bytes(start)
        result = replay(machine, file, "prometheus", check=False)
        assert (result.returncode, result.stdout) == (1, "") and cause in result.stderr
