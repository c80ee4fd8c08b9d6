"""What the benchmarks share: reading CPU time and memory, and printing a row."""

import ctypes
import statistics
import time
from contextlib import contextmanager
from pathlib import Path

from harness.machine import Machine, libc


@contextmanager
def machine():
    made = Machine()
    try:
        yield made
    finally:
        made.close()


def cpu_seconds(pid):
    """To the nanosecond, threads that have ended included."""
    clock = ctypes.c_int()
    assert libc.clock_getcpuclockid(pid, ctypes.byref(clock)) == 0
    return time.clock_gettime(clock.value)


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
