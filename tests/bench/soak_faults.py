"""The faults of the soak. Each returns once its cause has gone, and fails if it harmed an app."""

import os
import random
import shutil
import signal
import time
from collections import Counter

from harness.app import DIES_IN_MID_WRITE, WITHOUT_TIERING, App, traced
from harness.daemon import STATE
from harness.lttng import lttng
from harness.room import fill


class Faults:
    def __init__(self, host, daemon, config):
        self.host, self.daemon, self.config = host, daemon, config
        self.random = random.Random(1)
        self.counts = Counter()
        self.jit = True
        self.next_user = 62000
        self.deck = ["clrtap killed"]
        self.by_name = {
            "relay killed": lambda: os.kill(self.pid_of("lttng-relayd"), signal.SIGKILL),
            "sessiond killed": lambda: os.kill(self.pid_of("lttng-sessiond"), signal.SIGKILL),
            "relay hung": lambda: self.hang("lttng-relayd"),
            "sessiond hung": lambda: self.hang("lttng-sessiond"),
            "consumer hung": lambda: self.hang("lttng-consumerd"),
            "session destroyed": lambda: lttng(host, "destroy", "--no-wait", "--all", check=False),
            "buffer stalled": lambda: host.run(
                *traced("throw=1"), env=DIES_IN_MID_WRITE, check=False
            ),
            "reload": self.reload,
            "/dev/shm full": lambda: self.fill("/dev/shm"),
            "/run full": lambda: self.fill("/run"),
            "apps paused": self.pause_apps,
            "out of descriptors": self.exhaust_descriptors,
            "users come and go": lambda: self.leave([self.newcomer() for _ in range(12)]),
            "state folder removed": lambda: shutil.rmtree(STATE, ignore_errors=True),
            "clrtap killed": self.restart,
        }

    def inject_next(self, may_restart):
        """Deals from a shuffled deck, so that every fault has its turn."""
        if not self.deck:
            self.deck = self.random.sample(sorted(self.by_name), len(self.by_name))
        name = self.deck.pop()
        if may_restart or name != "clrtap killed":
            self.by_name[name]()
            self.counts[name] += 1

    def pid_of(self, program):
        return next(pid for pid, name in self.host.processes().items() if name == program)

    def hang(self, program):
        pid = self.pid_of(program)
        os.kill(pid, signal.SIGSTOP)
        time.sleep(5)
        os.kill(pid, signal.SIGCONT)

    def restart(self):
        self.daemon.process.kill()
        self.daemon.process.wait()
        self.daemon.start(ready=False)

    def reload(self):
        self.jit = not self.jit
        self.daemon.reload(**self.config, metrics={"jit": self.jit})

    def newcomer(self):
        self.next_user += 1
        return App(self.host, user=self.next_user)

    def leave(self, apps):
        time.sleep(6)
        for app in apps:
            app.do("collect=0")
            app.exit()

    def fill(self, folder):
        filler = fill(folder, leaving=128 * 1024)
        with filler.open("ab", buffering=0) as file:
            try:
                while file.write(bytes(4096)):
                    pass
            except OSError:
                app = self.newcomer()
        time.sleep(5)
        filler.unlink()
        self.leave([app])

    def pause_apps(self):
        apps = [App(self.host) for _ in range(14)]
        for app in apps:
            os.kill(app.pid, signal.SIGSTOP)
        self.reload()
        time.sleep(8)
        for app in apps:
            os.kill(app.pid, signal.SIGCONT)
        self.leave(apps)

    def exhaust_descriptors(self):
        app = App(self.host, ["prlimit", "--nofile=4096", *traced("serve")], env=WITHOUT_TIERING)
        app.do("use-descriptors=0")
        self.reload()
        app.do("sleep=6000 free-descriptors")
        self.leave([app])
