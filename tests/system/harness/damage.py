"""Seeded damage to copies of a recording, and what `clrtap replay` makes of them."""

import random
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from .app import App
from .incidents import Recorder
from .machine import ALICE, CLRTAP

SECTOR = 512
MEMORY_LIMIT = 200e6


def zero_a_sector(data, chance):
    start = chance.randrange(len(data)) // SECTOR * SECTOR
    data[start : start + SECTOR] = bytes(len(data[start : start + SECTOR]))


def scramble_a_sector(data, chance):
    start = chance.randrange(len(data)) // SECTOR * SECTOR
    data[start : start + SECTOR] = chance.randbytes(len(data[start : start + SECTOR]))


def flip_bits(data, chance):
    for _ in range(chance.choice([1, 3, 20])):
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)


def truncate(data, chance):
    del data[chance.randrange(len(data)) :]


DAMAGES = [zero_a_sector, scramble_a_sector, flip_bits, truncate]


def capture_of_two_users(machine):
    """The folder of a real `clrtap capture`, with events of every family."""
    daemon = Recorder(machine, after="0s", before="5m").start()
    for app in (App(machine), App(machine, user=ALICE)):
        app.do("allocate=20 throw=200 collect-often=300 contend=3 emit=1 sleep=300 " * 2)
    daemon.caught_up()
    folder = Path(daemon.capture().stdout.strip())
    daemon.stop()
    return folder


def damaged_copy(original, folder, seed):
    """Copies a file, or a folder of traces, into `folder`, and damages one file of the copy.

    Returns the copy, and what was done to it.
    """
    chance = random.Random(seed)
    copy = folder / original.name
    if original.is_dir():
        shutil.copytree(original, copy)
        files = [file for file in sorted(copy.glob("trace/**/*")) if file.is_file()]
        files = [file for file in files if file.stat().st_size > 0]
        victim = chance.choices(files, [file.stat().st_size ** 0.5 for file in files])[0]
    else:
        victim = shutil.copy(original, copy)
    damage = chance.choice(DAMAGES)
    data = bytearray(victim.read_bytes())
    damage(data, chance)
    victim.write_bytes(data)
    return copy, f"seed {seed}: {damage.__name__} in {victim.relative_to(folder)}"


@dataclass
class Replayed:
    status: int
    output: str
    errors: str
    peak_memory: int
    left_behind: list

    @property
    def has_crashed(self):
        return self.status not in (0, 1) or "the reader has crashed" in self.errors

    @property
    def events(self):
        """How many the report says were read."""
        return int(found[1]) if (found := re.match(r"Events: (\d+)", self.output)) else 0

    def faults(self):
        """What must not happen, whatever the damage."""
        checks = {
            "crashed": self.has_crashed,
            "took 200 MB": self.peak_memory >= MEMORY_LIMIT,
            "left files": self.left_behind,
            "failed with no reason": self.status != 0 and not self.errors,
        }
        return [fault for fault, happened in checks.items() if happened]


def measured_replay(machine, recording, form="report"):
    scratch, usage = machine.folder / "scratch", machine.folder / "usage"
    scratch.mkdir()
    # The limit on address space keeps a faulty reader from exhausting the machine.
    wrappers = ["prlimit", f"--as={2**30}", "--core=0", "time", "--format=%M", f"--output={usage}"]
    command = CLRTAP, "replay", recording, "--format", form
    result = machine.run(*wrappers, *command, env={"TMPDIR": str(scratch)}, check=False)
    left_behind = list(scratch.iterdir())
    shutil.rmtree(scratch)
    peak_memory = int(usage.read_text().split()[-1]) * 1024
    return Replayed(result.returncode, result.stdout, result.stderr, peak_memory, left_behind)


def replay_damaged(machine, original, seed):
    """What was done to a copy of `original`, and how that copy replayed."""
    folder = machine.folder / "damaged"
    folder.mkdir()
    copy, description = damaged_copy(original, folder, seed)
    # Each format has code of its own for the figures that damage may have made absurd.
    form = ["report", "report", "prometheus", "json", "graphite"][seed % 5]
    replayed = measured_replay(machine, copy, form)
    shutil.rmtree(folder)
    return description, replayed


def zip_of(machine, folder):
    return Path(shutil.make_archive(machine.folder / "capture", "zip", folder))
