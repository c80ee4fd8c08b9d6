import shutil

import yaml

from .machine import CLRTAP, SOURCE
from .scrape import Scrape

GOLDEN = SOURCE / "tests/golden"


def replay(machine, trace, form="report", check=True, env=None, **config):
    """`clrtap replay`. Keyword arguments are the config's top-level keys."""
    file = machine.folder / "replay.yaml"
    file.write_text(yaml.safe_dump(config))
    command = CLRTAP, "replay", trace, "--format", form, "--config", file
    return machine.run(*command, check=check, env=env, errors="strict")


def replayed(machine, trace, **options):
    return Scrape(replay(machine, trace, "prometheus", **options).stdout)


def points(text):
    """Graphite's plaintext as {stamp: {path: value}}."""
    flushes = {}
    for path, value, stamp in map(str.split, text.splitlines()):
        assert path not in flushes.setdefault(int(stamp), {})
        flushes[int(stamp)][path] = float(value)
    return flushes


def golden_copy(machine, name="trace", *replacements):
    """The golden trace, with pairs of old and new bytes replaced in every file."""
    copy = shutil.copytree(GOLDEN / "trace", machine.folder / name)
    for old, new in replacements:
        files = [file for file in copy.iterdir() if old in file.read_bytes()]
        assert files and len(old) == len(new)
        for file in files:
            file.write_bytes(file.read_bytes().replace(old, new))
    return copy
