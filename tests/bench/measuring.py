"""What the benchmarks share: reading CPU time and memory, and printing a row."""

import statistics
from contextlib import contextmanager
from pathlib import Path

from harness.machine import Machine


@contextmanager
def machine():
    made = Machine()
    try:
        yield made
    finally:
        made.close()


def cpu_seconds(*pids):
    """Of the threads that are alive, to the nanosecond."""
    files = [file for pid in pids for file in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(file.read_text().split()[0]) for file in files) / 1e9


def memory_bytes(pid, kind="Rss"):
    """`kind` is a line of smaps_rollup. Pss shares each page among the processes that map it."""
    for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
        if line.startswith(kind + ":"):
            return int(line.split()[1]) * 1024
    return 0


def spread(values, unit=""):
    def text(value):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"

    middle = f"{text(statistics.median(values))} {unit}".strip()
    return middle if len(values) == 1 else f"{middle} ({text(min(values))} to {text(max(values))})"


def row(what, ours, unit, peer=None, theirs=None):
    """Medians with their ranges. The ratio is the median of each round's, theirs over ours."""
    cells = [what, spread(ours, unit), "", ""]
    if peer:
        ratios = [other / own for own, other in zip(ours, theirs) if own > 0]
        cells[2:] = [f"{peer}: {spread(theirs, unit)}", spread(ratios, "x") if ratios else ""]
    print("| " + " | ".join(cells) + " |", flush=True)
