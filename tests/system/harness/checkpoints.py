"""Checkpoints as each release wrote them, in tests/golden/checkpoints."""

import re

from .daemon import STATE
from .replay import GOLDEN

STORED = GOLDEN / "checkpoints"


def enter_the_stored_boot(machine):
    """A checkpoint is used only in the boot that wrote it."""
    boot_id = machine.folder / "boot_id"
    boot_id.write_text("00000000-0000-4000-8000-000000000001\n")
    machine.run("mount", "--bind", boot_id, "/proc/sys/kernel/random/boot_id")


def format_written():
    return int.from_bytes((STATE / "checkpoint").read_bytes()[8:12], "little")


def app_series(daemon):
    """The lines of a scrape, less what depends on this boot's clock and this pid namespace."""
    text = re.sub(r',pid_ns="\d+"', "", daemon.get("/metrics")[1].decode())
    lines = re.findall(r"^dotnet_.*\n", text, re.M)
    return sorted(line for line in lines if not re.search(r"(stamp|start_time)_seconds{", line))
