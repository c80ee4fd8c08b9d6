"""What 20 idle apps cost: the daemon alone, and the whole pipeline beside dotnet-counters."""

import os
import subprocess
import time

from harness.app import App, traced
from harness.daemon import STATE, Daemon
from harness.lttng import bytes_in, shared_memory_in_use
from harness.machine import DOTNET, WORKLOAD
from measuring import cpu_seconds, machine, memory_bytes, row
from peer_programs import counters_command

APPS, SECONDS = 20, 12


def share_of_a_core(pids, rounds):
    shares = []
    for _ in range(rounds):
        before = {pid: cpu_seconds(pid) for pid in pids}
        time.sleep(SECONDS)
        shares.append({pid: (cpu_seconds(pid) - before[pid]) / SECONDS * 100 for pid in pids})
    return shares


def proportional_memory(pids):
    return sum(memory_bytes(pid, "Pss") - memory_bytes(pid, "Pss_Shmem") for pid in pids)


def measure(rounds):
    """Whatever the apps themselves grow by, or spend, counts against the monitor."""
    with machine() as host:
        apps = [App(host, [DOTNET, WORKLOAD, "serve"]).pid for _ in range(APPS)]
        time.sleep(2)
        bare = proportional_memory(apps) + shared_memory_in_use()
        output = host.folder / "counters"
        tools = [
            host.start(*counters_command(pid, f"{output}{pid}"), stdout=subprocess.DEVNULL).pid
            for pid in apps
        ]
        time.sleep(25)
        peer_cpu = [sum(shares.values()) for shares in share_of_a_core(apps + tools, rounds)]
        peer_memory = proportional_memory(apps + tools) + shared_memory_in_use() - bare
        assert len(list(host.folder.glob("counters*"))) == APPS

    with machine() as host:
        daemon = Daemon(host).start()
        apps = [App(host) for _ in range(APPS)]
        for app in apps:
            app.do("collect=2 throw=1")
        daemon.caught_up()
        time.sleep(2)
        everything = list(host.processes())
        shares = share_of_a_core(everything, rounds)
        own = daemon.process.pid
        row("Daemon with 20 idle apps: CPU", [share[own] for share in shares], "% of a core")
        row("Daemon with 20 idle apps: RSS", [memory_bytes(own) / 1e6], "MB")

        def memory():
            return proportional_memory(everything) + shared_memory_in_use() + bytes_in(STATE) - bare

        stages = {"at first": memory()}
        # In apps of their own, whose heaps then do not count.
        for cpu in os.sched_getaffinity(0):
            host.run("taskset", "-c", cpu, *traced(*["throw=10000", "sleep=20"] * 60))
        daemon.caught_up()
        assert bytes_in(STATE) > 85e6
        stages["just after a burst has filled the ring"] = memory()
        time.sleep(90)
        stages["90 s after that"] = memory()
    peer = "20 dotnet-counters"
    row(
        "Pipeline for 20 apps: CPU",
        [sum(s.values()) for s in shares],
        "% of a core",
        peer,
        peer_cpu,
    )
    for stage, size in stages.items():
        row(f"Pipeline for 20 apps: memory {stage}", [size / 1e6], "MB", peer, [peer_memory / 1e6])
