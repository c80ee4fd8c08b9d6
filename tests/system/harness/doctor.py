import re

from .machine import CLRTAP


class Diagnosis:
    """What `clrtap doctor` prints. `fixes` has the fix of each finding, by its id."""

    def __init__(self, machine, *arguments, program=(CLRTAP,), **options):
        result = machine.run(*program, "doctor", *arguments, check=False, **options)
        print(result.stdout, result.stderr)
        assert result.returncode == ("  PROBLEM " in result.stdout)
        # Tests that run at the same time share /proc, so their processes are left out.
        host, *processes = re.split(r"\n(?=\S.* \(pid \d+, )", result.stdout)
        own = [f"(pid {pid}, " for pid in machine.processes()]
        self.text = "\n".join([host, *(one for one in processes if any(p in one for p in own))])
        self.fixes = dict(re.findall(r"^  PROBLEM .*\[(\S+)\]\n  fix +(.+)$", self.text, re.M))

    def only(self, *ids):
        """Returns the first one's fix."""
        assert set(self.fixes) == set(ids)
        return self.fixes[ids[0]] if ids else None
