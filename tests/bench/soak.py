"""Runs brief apps and random faults against one daemon on a small host, and shows that
nothing grows.

Usage: tests/isolated.sh tests/bench/soak.py [MINUTES]
"""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness.app import traced
from harness.backends import Carbon
from harness.daemon import STATE, Daemon
from harness.lttng import sessions, shared_memory_in_use
from harness.machine import ALICE, BOB, CLRTAP, SOURCE, WORKLOAD
from harness.room import resize
from harness.waiting import eventually, eventually_passes
from measuring import machine, memory_bytes
from soak_faults import Faults

APPS_A_MINUTE, THREADS_EACH = 333, 10
CONFIG = {"graphite": {"address": "127.0.0.1"}, "prometheus": {"sum_by_app": True}}
SHIFTED_CLOCK = ["unshare", "--time", "--monotonic=100000", "--boottime=100000"]


class Soak:
    def __init__(self, host, minutes):
        self.host, self.seconds = host, minutes * 60
        self.processes = round(minutes * APPS_A_MINUTE)
        resize(host, "/dev/shm", 64)
        resize(host, "/run", 50)
        self.dotnet_11 = host.mount(SOURCE / "build/runtimes/11.0.0/dotnet") / "dotnet"
        self.carbon = Carbon(host).start()
        self.daemon = Daemon(host, **CONFIG).start()
        self.started = time.monotonic()
        self.ended = []  # Each app's exit status.
        self.faults = Faults(host, self.daemon, CONFIG)
        self.done = threading.Event()

    def share_done(self):
        return (time.monotonic() - self.started) / self.seconds

    def run_app(self, number):
        """One in five is on .NET 11, and some of root's are in a time namespace."""
        time.sleep(max(0, self.started + self.seconds * number / self.processes - time.monotonic()))
        steps = f"threads={THREADS_EACH}", f"collect={number % 3}"
        command, env = traced(*steps), {}
        if number % 5 == 0:
            command = [CLRTAP, "exec", "--", self.dotnet_11, WORKLOAD, *steps]
            env = {"DOTNET_ROLL_FORWARD": "LatestMajor"}
        elif number % 12 == 0:
            command = SHIFTED_CLOCK + command
        result = self.host.run(*command, user=[None, ALICE, BOB][number % 3], env=env, check=False)
        self.ended.append(result.returncode)

    def inject_faults(self):
        while not self.done.wait(self.faults.random.uniform(5, 20)):
            # A restart would hide a leak, so there are some only at first.
            self.faults.inject_next(may_restart=self.share_done() < 0.15)
            time.sleep(4)
            eventually(self.daemon.is_ready, timeout=60, interval=0.5)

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
                eventually_passes(self.sample)

    def run(self):
        began = time.time()
        with ThreadPoolExecutor(6) as pool, ThreadPoolExecutor(1) as saboteur:
            faults = saboteur.submit(self.inject_faults)
            try:
                self.watch([pool.submit(self.run_app, number) for number in range(self.processes)])
            finally:
                self.done.set()
        faults.result()
        scrape = self.daemon.caught_up()
        self.sample()
        stamps = [t for t in self.carbon.points("dotnet.*.clrtap.self.events.total") if t > began]
        holes = (max(stamps) - min(stamps)) // 10 + 1 - len(stamps)
        print(
            f"faults: {dict(self.faults.counts)}\ngaps: {scrape.gaps()}\nholes in whisper: {holes}"
        )
        counted, thrown = scrape.sum("dotnet_exceptions_total"), self.processes * THREADS_EACH
        print(f"exceptions: {counted:.0f} of {thrown}")
        assert set(self.ended) == {0}, "an app was harmed"
        assert holes == 0
        assert scrape.sum("clrtap_silent_processes") == 0
        assert counted <= thrown
        eventually(lambda: len(sessions(self.host)) == 1)


with machine() as host:
    soak = Soak(host, float(sys.argv[1]) if len(sys.argv) > 1 else 30)
    try:
        soak.run()
    finally:
        print(soak.daemon.log()[-3000:], file=sys.stderr)
