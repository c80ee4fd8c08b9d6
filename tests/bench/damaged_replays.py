"""Replays damaged copies of a real capture, half as folders and half as zips, and then half as many
copies of a .nettrace. None may crash, take 200 MB or leave a file behind.

Usage, after tests/run.sh: tests/isolated.sh tests/bench/damaged_replays.py [COPIES [FIRST_SEED]]
"""

import sys

from harness.damage import capture_of_two_users, measured_replay, replay_damaged, zip_of
from harness.diagnostics import record_nettrace
from measuring import machine


def count_failures(host, original, seeds):
    results = []
    for seed in seeds:
        description, replayed = replay_damaged(host, original, seed)
        results.append(replayed)
        if faults := replayed.faults():
            print(f"{description}: {', '.join(faults)}")
    failures = sum(bool(result.faults()) for result in results)
    noticed = [result for result in results if result.status == 1]
    print(
        f"{original.suffix or 'folder'}, {measured_replay(host, original).events:,} events:",
        f"{len(results)} copies, {failures} failed,",
        f"{sum(result.has_crashed for result in results)} crashed,",
        f"{len(noticed)} had status 1 ({sum(bool(one.output) for one in noticed)} with output),",
        f"peak memory {max(result.peak_memory for result in results) / 1e6:.0f} MB",
    )
    return failures


def main(copies=1000, first_seed=0):
    seeds = range(first_seed, first_seed + copies // 2)
    with machine() as host:
        capture = capture_of_two_users(host)
        nettrace, _ = record_nettrace(host, "allocate=20", "throw=400", "collect-often=300")
        originals = capture, zip_of(host, capture), nettrace
        return min(1, sum(count_failures(host, original, seeds) for original in originals))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
