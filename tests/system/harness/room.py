"""Small and full file systems."""

import os
import threading
from pathlib import Path

MIB = 2**20


def resize(machine, folder, mebibytes):
    machine.run("mount", "-o", f"remount,size={mebibytes}m", folder)


def free_in(folder):
    space = os.statvfs(folder)
    return space.f_bavail * space.f_frsize


def fill(folder, leaving=0):
    """Takes all but `leaving` bytes, and returns the file that holds them."""
    filler = Path(folder) / "filler"
    with filler.open("ab") as file:
        os.posix_fallocate(file.fileno(), file.tell(), free_in(folder) - leaving)
    return filler


class Bystander:
    """Another program, which keeps writing a file of 1 MiB in each folder. As a context, it fails
    if there was ever no room."""

    def __init__(self, *folders):
        self.files = [Path(folder) / "bystander" for folder in folders]
        self.errors, self.writes = [], 0
        self.done = threading.Event()
        self.thread = threading.Thread(target=self.write)

    def write(self):
        while not self.done.wait(0.02):
            for file in self.files:
                try:
                    file.write_bytes(bytes(MIB))
                    self.writes += 1
                except OSError as error:
                    self.errors.append(error)
                file.unlink(missing_ok=True)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *failure):
        self.done.set()
        self.thread.join()
        assert self.writes > 0 and self.errors == []
