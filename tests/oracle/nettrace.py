"""Compares clrtap's reading of a recorded .nettrace with TraceEvent's, which comes from NuGet.

Usage, after tests/run.sh: tests/isolated.sh tests/oracle/nettrace.py
"""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness.diagnostics import BY_TYPE, record_nettrace
from harness.machine import BUILD, Machine, require
from harness.replay import replayed

STEPS = (
    "retain=30 allocate=500 allocate-large=50 collect-background=2 throw=5000 throw-types=20"
    " contend=10 threads=200 block-pool=1500 emit=2 collect=2"
)
SUMS = {
    "allocated": "dotnet_gc_heap_total_allocated_bytes_total",
    "il_bytes": "dotnet_jit_compiled_il_size_bytes_total",
    "assemblies": "dotnet_assemblies_loaded_total",
    "adjustments": "dotnet_thread_pool_adjustments_total",
    "lost": "clrtap_lost_events_total",
}


def build_reader():
    """Outside the tree, whose NuGet.config allows no packages."""
    with tempfile.TemporaryDirectory() as folder:
        source = shutil.copytree(Path(__file__).parent / "trace_event", Path(folder) / "source")
        options = "-c", "Release", "-v", "quiet", "--disable-build-servers"
        subprocess.run(
            ["dotnet", "build", source, *options, "-o", BUILD / "trace_event"], check=True
        )
    return require("dotnet"), BUILD / "trace_event/Reader.dll"


def compare(machine, reader):
    file, _ = record_nettrace(machine, *STEPS.split())
    theirs = machine.run(*reader, file)
    records = sorted(machine.run(BUILD / "bin/list_nettrace", file).stdout.splitlines())
    assert len(records) > 20000
    # TraceEvent gives the GC's dynamic event, number 39, a made-up number for each of its names.
    assert records == sorted(re.sub(r" 655\d\d 0 ", " 39 0 ", theirs.stdout).splitlines())

    sums, scrape = json.loads(theirs.stderr), replayed(machine, file)
    ours = {key: scrape.sum(name) for key, name in SUMS.items()}
    ours |= scrape.by("gc_heap_generation", "dotnet_gc_collections_total")
    ours |= {f"type {name}": count for name, count in scrape.by("error_type", BY_TYPE).items()}
    waits = scrape.sum("dotnet_monitor_lock_wait_time_seconds_total")
    assert waits * 1e9 == pytest.approx(sums.pop("wait_ns"), abs=1000)
    assert {key: sums.get(key, 0) for key in ours} == ours and set(sums) <= set(ours), (sums, ours)
    print(f"{len(records):,} records and {len(sums) + 1} sums of fields are the same")


if __name__ == "__main__":
    reader = build_reader()
    machine = Machine()
    try:
        compare(machine, reader)
    finally:
        machine.close()
