"""What the bridge says from inside an app: its thread's name, and its heartbeats."""

import re
from collections import namedtuple
from pathlib import Path

from .lttng import lttng
from .waiting import eventually, eventually_passes

Beat = namedtuple("Beat", "time pid id missed_since")
UST = next(Path("/usr/lib").glob("*/liblttng-ust.so.1"))
WAIT_FILE = Path("/dev/shm", re.search(rb"lttng-ust-wait-\d+", UST.read_bytes())[0].decode())


def status_threads(pid):
    """The folder in /proc of each thread that has a status, by that status."""
    tasks = sorted(Path(f"/proc/{pid}/task").iterdir(), key=lambda task: int(task.name))
    names = [((task / "comm").read_text().strip(), task) for task in tasks[:16]]
    return {name[len("clrtap:") :]: task for name, task in names if name.startswith("clrtap:")}


def wait_for_status(pid, pattern, timeout=20):
    def check():
        statuses = list(status_threads(pid))
        assert len(statuses) == 1 and re.fullmatch(pattern, statuses[0]), statuses
        return statuses[0]

    return eventually_passes(check, timeout)


def wait_until_recorded(pid, timeout=20):
    """Returns the id in the thread's name."""
    return int(wait_for_status(pid, "[0-9a-f]{8}", timeout), 16)


class Heartbeats:
    """A session by hand that records the heartbeats and the catches."""

    def __init__(self, machine, name="heartbeats"):
        self.machine, self.name, self.output = machine, name, machine.folder / name
        lttng(machine, "create", name, "--snapshot", f"--output={self.output}")
        # Each snapshot uses up a sub-buffer.
        lttng(machine, "enable-channel", "-u", "--subbuf-size=4k", "--num-subbuf=256", "channel")
        events = "clrtap:heartbeat,DotNETRuntime:ExceptionCatchStart"
        lttng(machine, "enable-event", "-u", "-c", "channel", events)
        lttng(machine, "add-context", "-u", "--type=vpid")
        lttng(machine, "start")

    def _text(self):
        self.machine.run("rm", "-rf", self.output)
        lttng(self.machine, "snapshot", "record", "--session", self.name, check=False)
        return self.machine.run("babeltrace2", "--clock-cycles", self.output, check=False).stdout

    def of(self, pid):
        pattern = r"^\[(\d+)\].* clrtap:heartbeat: .*vpid = (\d+).*id = (\d+), missed_since = (\d+)"
        beats = [Beat(*map(int, found)) for found in re.findall(pattern, self._text(), re.M)]
        return [beat for beat in beats if beat.pid == pid]

    def wait_for(self, pid, count=1):
        return eventually(lambda: len(beats := self.of(pid)) >= count and beats, 30, 0.5)

    def wait_for_loss(self, pid):
        """The first heartbeat that tells of missed events."""
        return eventually(lambda: [beat for beat in self.of(pid) if beat.missed_since], 30, 0.5)[0]

    def catches(self, pid):
        return len(re.findall(rf":ExceptionCatchStart: .*vpid = {pid}\b", self._text()))
