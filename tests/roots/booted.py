import os
import signal
import subprocess
import tempfile
from pathlib import Path

from harness.machine import BUILD, CLONE_NEWNET, libc, require
from harness.waiting import NotYet, eventually


class Booted:
    """A root that runs systemd, with .NET and the workload in /opt. This process joins its network.
    It stands in for a harness.machine.Machine."""

    def __init__(self, root):
        self.folder = Path(tempfile.mkdtemp())
        self.nspawn = subprocess.Popen(
            ["systemd-nspawn", "--boot", "--register=no", "--keep-unit", "--private-network"]
            + ["--console=passive", f"--directory={root}"]
            + [f"--bind-ro={require('dotnet').parent}:/opt/dotnet"]
            + [f"--bind-ro={BUILD}/workload:/opt/workload"],
            stdout=subprocess.DEVNULL,
        )
        self.init = eventually(self._find_init, timeout=60)
        self.files = Path(f"/proc/{self.init}/root")
        eventually(lambda: self.sh("systemctl is-system-running | grep -E 'running|degraded'"), 120)
        with open(f"/proc/{self.init}/ns/net") as network:
            assert libc.setns(network.fileno(), CLONE_NEWNET) == 0

    def _find_init(self):
        found = subprocess.run(
            ["pgrep", "-x", "-P", str(self.nspawn.pid), "systemd"], capture_output=True
        )
        return int(found.stdout or 0)

    def start(self, *command, **options):
        inside = ["nsenter", f"--target={self.init}", "--all", *map(str, command)]
        environment = {"PATH": "/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive"}
        return subprocess.Popen(inside, env=environment, text=True, **options)

    def sh(self, script, status=0):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        shell = self.start("sh", "-ec", script, stdin=subprocess.DEVNULL, **pipes)
        output = shell.communicate(timeout=300)[0]
        if shell.returncode != status:
            raise NotYet(f"{script}\n{output}")  # Services that are starting make commands fail.
        return output.strip()

    def show(self, unit, name):
        return self.sh(f"systemctl show --value --property={name} {unit}")

    def close(self):
        os.kill(self.init, signal.SIGKILL)
        self.nspawn.wait()
