"""Runs brief apps and random faults against one daemon, and shows that nothing grows.

Usage: tests/isolated.sh tests/bench/soak.py [MINUTES]
"""

import os
import random
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness.app import DIES_IN_MID_WRITE, traced
from harness.backends import Carbon
from harness.daemon import STATE, Daemon
from harness.lttng import lttng, sessions, shared_memory_in_use
from harness.machine import ALICE, BOB
from harness.waiting import eventually
from measuring import machine, memory_bytes

PROCESSES, THREADS_EACH = 10_000, 10
CONFIG = {"graphite": {"address": "127.0.0.1"}, "prometheus": {"sum_by_app": True}}


class Soak:
    def __init__(self, host, minutes):
        self.host, self.seconds = host, minutes * 60
        self.carbon = Carbon(host).start()
        self.daemon = Daemon(host, **CONFIG).start()
        self.started = time.monotonic()
        self.ended = []  # Each app's exit status.
        self.faults = {}
        self.done = threading.Event()
        self.random = random.Random(1)

    def share_done(self):
        return (time.monotonic() - self.started) / self.seconds

    def run_app(self, number):
        time.sleep(max(0, self.started + self.seconds * number / PROCESSES - time.monotonic()))
        command = traced(f"threads={THREADS_EACH}", f"collect={number % 3}")
        result = self.host.run(*command, user=[None, ALICE, BOB][number % 3], check=False)
        self.ended.append(result.returncode)

    def hang(self, program):
        pid = self.daemon.embedded(program)
        os.kill(pid, signal.SIGSTOP)
        time.sleep(5)
        os.kill(pid, signal.SIGCONT)

    def restart(self):
        self.daemon.process.kill()
        self.daemon.process.wait()
        self.daemon.start(ready=False)

    def inject_faults(self):
        daemon, host = self.daemon, self.host
        faults = {
            "relay killed": lambda: os.kill(daemon.embedded("lttng-relayd"), signal.SIGKILL),
            "sessiond killed": lambda: os.kill(daemon.embedded("lttng-sessiond"), signal.SIGKILL),
            "relay hung": lambda: self.hang("lttng-relayd"),
            "sessiond hung": lambda: self.hang("lttng-sessiond"),
            "session destroyed": lambda: lttng(host, "destroy", "--no-wait", "--all", check=False),
            "buffer stalled": lambda: host.run(
                *traced("throw=1"), env=DIES_IN_MID_WRITE, check=False
            ),
            "reload": lambda: daemon.reload(**CONFIG, metrics={"jit": self.random.random() < 0.5}),
        }
        while not self.done.wait(self.random.uniform(10, 40)):
            # A restart would hide a leak, so there are some only at first.
            choices = faults | ({"clrtap killed": self.restart} if self.share_done() < 0.15 else {})
            name = "clrtap killed" if not self.faults else self.random.choice(sorted(choices))
            choices[name]()
            self.faults[name] = self.faults.get(name, 0) + 1
            time.sleep(4)
            eventually(daemon.is_ready, timeout=30, interval=0.5)

    def sample(self):
        pid = self.daemon.process.pid
        others = [p for p, name in self.host.processes().items() if name.startswith("lttng-")]
        space = os.statvfs(STATE)
        cells = [
            round((time.monotonic() - self.started) / 60),
            len(self.ended),
            memory_bytes(pid) >> 20,
            len(os.listdir(f"/proc/{pid}/fd")),
            sum(memory_bytes(other, "Pss_Anon") for other in others) >> 20,
            sum(len(os.listdir(f"/proc/{other}/fd")) for other in others),
            ((space.f_blocks - space.f_bfree) * space.f_frsize) >> 20,
            shared_memory_in_use() >> 20,
        ]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)

    def watch(self, apps):
        """Carbon is away for the middle third."""
        print(
            "| Minute | Apps run | RSS MiB | Files | LTTng MiB | Its files | State MiB | shm MiB |"
        )
        highest, next_sample = 0, 0
        while not apps[-1].done():
            time.sleep(15)
            is_up = self.carbon.process.poll() is None
            if is_up == (1 / 3 < self.share_done() < 2 / 3):
                self.carbon.stop() if is_up else self.carbon.start()
            count = eventually(lambda: self.daemon.scrape().sum("dotnet_exceptions_total"))
            assert count >= highest, "a counter has fallen"
            highest = count
            if self.share_done() >= next_sample:
                next_sample += 1 / 15
                eventually(self.sample)

    def run(self):
        began = time.time()
        with ThreadPoolExecutor(6) as pool, ThreadPoolExecutor(1) as saboteur:
            faults = saboteur.submit(self.inject_faults)
            try:
                self.watch([pool.submit(self.run_app, number) for number in range(PROCESSES)])
            finally:
                self.done.set()
        faults.result()
        scrape = self.daemon.caught_up()
        self.sample()
        stamps = [t for t in self.carbon.points("dotnet.*.clrtap.self.events.total") if t > began]
        holes = (max(stamps) - min(stamps)) // 10 + 1 - len(stamps)
        print(f"faults: {self.faults}\ngaps: {scrape.gaps()}\nholes in whisper: {holes}")
        print(
            f"exceptions: {scrape.sum('dotnet_exceptions_total'):.0f} of {PROCESSES * THREADS_EACH}"
        )
        assert set(self.ended) == {0}, "an app was harmed"
        assert holes == 0
        assert scrape.sum("dotnet_exceptions_total") <= PROCESSES * THREADS_EACH
        eventually(lambda: len(sessions(self.host)) == 1)


with machine() as host:
    soak = Soak(host, float(sys.argv[1]) if len(sys.argv) > 1 else 30)
    try:
        soak.run()
    finally:
        print(soak.daemon.log()[-3000:], file=sys.stderr)
