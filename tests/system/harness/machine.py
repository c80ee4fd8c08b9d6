import ctypes
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from .waiting import eventually

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("CLRTAP_BUILD", SOURCE / "build")).resolve()
# Another user may not be let into the folders above the build, so tests reach it through here.
MOUNTS = Path("/run/mounts")
CLRTAP = MOUNTS / "build/bin/clrtap"
DOTNET = MOUNTS / "dotnet/dotnet"
WORKLOAD = MOUNTS / "workload/Workload.dll"

ALICE, BOB = 61001, 61002

CLONE_NEWNS, CLONE_NEWIPC, CLONE_NEWNET = 0x20000, 0x8000000, 0x40000000
libc = ctypes.CDLL(None, use_errno=True)


def require(program):
    path = shutil.which(program)
    assert path, f"{program} is not installed; tests/run.sh installs it"
    return Path(path).resolve()


class Machine:
    """Moves this process into new mount, network and IPC namespaces, with an empty /run and
    /dev/shm. Root's session daemon is one per machine, so each test needs a machine of its own."""

    def __init__(self):
        self._home = [os.open(f"/proc/self/ns/{kind}", os.O_RDONLY) for kind in ("net", "ipc")]
        self._children = []
        dotnet_root = os.environ.get("CLRTAP_TEST_DOTNET_ROOT") or require("dotnet").parent
        workload = os.environ.get("CLRTAP_TEST_WORKLOAD") or BUILD / "workload"
        assert libc.unshare(CLONE_NEWNS | CLONE_NEWIPC | CLONE_NEWNET) == 0, "tests need root"
        self.folder = Path(tempfile.mkdtemp(prefix="clrtap-test-", dir="/tmp"))
        self.folder.chmod(0o755)
        script = f"""
            mount --make-rprivate /; ip link set lo up
            mount -t tmpfs -o mode=755 tmpfs /run; mount -t tmpfs tmpfs /dev/shm
            for name in build dotnet workload; do
                mkdir -p {MOUNTS}/$name; mount --bind "$1" {MOUNTS}/$name; shift
            done"""
        subprocess.run(["sh", "-ec", script, "-", BUILD, dotnet_root, workload], check=True)

    def _options(self, user, env, options):
        environment = {"PATH": os.environ["PATH"], "HOME": "/nonexistent", "LC_ALL": "C.UTF-8"}
        if user is None:
            environment["HOME"] = str(self.folder)
        else:
            options.update(user=user, group=user, extra_groups=options.get("extra_groups", []))
        return {"env": environment | (env or {}), "cwd": "/", "text": True} | options

    def start(self, *command, user=None, env=None, **options):
        options.setdefault("stdin", subprocess.DEVNULL)
        child = subprocess.Popen(
            [str(word) for word in command], **self._options(user, env, options)
        )
        self._children.append(child)
        return child

    def run(self, *command, user=None, env=None, check=True, **options):
        options = {"capture_output": True, "timeout": 120, "errors": "replace"} | options
        result = subprocess.run(
            [str(word) for word in command], **self._options(user, env, options)
        )
        assert result.returncode == 0 or not check, f"{command}: {result.stdout}{result.stderr}"
        return result

    def mount(self, folder):
        """Returns a path at which every user can reach `folder`."""
        target = Path(tempfile.mkdtemp(dir=MOUNTS))
        self.run("mount", "--bind", folder, target)
        return target

    def folder_of(self, user):
        folder = self.folder / f"user-{user}"
        folder.mkdir(exist_ok=True)
        os.chown(folder, user, user)
        return folder

    def processes(self):
        """The name by pid of all that runs in this machine, and so was started by this test."""
        own = os.readlink("/proc/self/ns/ipc")
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if os.readlink(entry / "ns/ipc") == own and int(entry.name) != os.getpid():
                    found[int(entry.name)] = (entry / "comm").read_text(errors="replace").strip()
            except OSError:
                pass
        return found

    def close(self):
        def all_ended():
            left = self.processes()
            for pid in left:
                os.kill(pid, signal.SIGKILL)
            return not left

        eventually(all_ended, interval=0.02)
        for child in self._children:
            child.wait()
            for pipe in (child.stdout, child.stderr):
                if pipe:
                    pipe.close()
        subprocess.run(["umount", "--lazy", "/run", "/dev/shm"], check=True)
        for namespace in self._home:
            libc.setns(namespace, 0)
            os.close(namespace)
        shutil.rmtree(self.folder, ignore_errors=True)
