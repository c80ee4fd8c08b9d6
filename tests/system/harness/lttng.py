import os
import re
import signal
import subprocess
from pathlib import Path

from .waiting import NotYet, eventually, listens


class Lttng:
    """A session daemon and a relay that are not clrtap's own, as under systemd."""

    def __init__(self, machine):
        self.machine = machine
        self.output = machine.folder / "relay"
        self.config = {"start_daemons": False, "relay_directory": str(self.output)}
        self.daemons = {}

    def start(self, *which):
        for name in which or ("sessiond", "relayd"):
            options = ["--no-kernel"]
            if name == "relayd":
                ports = {"control": 5342, "data": 5343, "live": 5344}
                options = [f"--{kind}-port=tcp://127.0.0.1:{port}" for kind, port in ports.items()]
                options.append(f"--output={self.output}")
            self.daemons[name] = self.machine.start(
                f"lttng-{name}", *options, start_new_session=True, stderr=subprocess.DEVNULL
            )
            eventually(lambda: listens(5344) if name == "relayd" else self.answers(), interval=0.03)
        return self

    def answers(self):
        return lttng(self.machine, "list", check=False).returncode == 0

    def signal(self, name, number):
        self.daemons[name].send_signal(number)

    def kill(self, name):
        """Also its children, as systemd would."""
        os.killpg(self.daemons[name].pid, signal.SIGKILL)
        self.daemons[name].wait()


def lttng(machine, *arguments, **options):
    return machine.run("lttng", "--no-sessiond", *arguments, **options)


def sessions(machine):
    listing = lttng(machine, "--mi", "xml", "list", check=False)
    if listing.returncode != 0:
        raise NotYet(f"the session daemon gives no list: {listing.stderr}")
    return re.findall(r"<name>([^<]+)</name>", listing.stdout)[1:]


def traces(relay_directory):
    return sorted(metadata.parent for metadata in Path(relay_directory).rglob("metadata"))


def record(machine, output, *events, name="by-hand", contexts=("vpid", "vtid")):
    """Starts an ordinary session, as a person would."""
    lttng(machine, "create", name, f"--output={output}")
    lttng(machine, "enable-channel", "-u", "--subbuf-size=1M", "--num-subbuf=16", "channel")
    lttng(machine, "add-context", "-u", *(f"--type={context}" for context in contexts))
    names = ",".join(f"DotNETRuntime:{event}" for event in events)
    lttng(machine, "enable-event", "-u", "-c", "channel", names)
    lttng(machine, "start")


def bytes_in(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def shared_memory_in_use():
    space = os.statvfs("/dev/shm")
    return (space.f_blocks - space.f_bfree) * space.f_frsize


def live_session_commands(name, events, relay="127.0.0.1"):
    """The `lttng` commands with which a person would make a live session like clrtap's."""
    ring = ["--tracefile-size=32M", "--tracefile-count=8"]
    return [
        ["create", name, "--live=250000", f"--set-url=net://{relay}"],
        ["enable-channel", "-u", "--subbuf-size=512k", "--num-subbuf=16", *ring, "clr"],
        ["add-context", "-u", "-t", "vpid", "-t", "vtid", "-t", "pid_ns"],
        ["enable-event", "-u", "-c", "clr", ",".join(f"DotNETRuntime:{e}" for e in events)],
        ["start"],
    ]


def copy_session(machine, name):
    """Starts a session that records the same events as the one that is running."""
    listed = re.findall(r"DotNETRuntime:(\w+)", lttng(machine, "list", *sessions(machine)).stdout)
    for command in live_session_commands(name, set(listed) - {"GCJoin_V2"}):
        lttng(machine, *command)


def await_renewal(machine, earlier, timeout=30):
    """Waits until one new session has replaced the `earlier` ones."""
    eventually(lambda: len(now := sessions(machine)) == 1 and now[0] not in earlier, timeout, 0.2)
