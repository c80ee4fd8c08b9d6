"""What 20 idle apps cost: the daemon alone, and the whole pipeline beside dotnet-counters."""

import subprocess
import time

from harness.app import App
from harness.daemon import STATE, Daemon
from harness.lttng import shared_memory_in_use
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
        for _ in range(APPS):
            App(host).do("collect=2 throw=1")
        daemon.caught_up()
        time.sleep(2)
        everything = list(host.processes())
        shares = share_of_a_core(everything, rounds)
        ring = sum(file.stat().st_size for file in STATE.rglob("*"))
        memory = proportional_memory(everything) + shared_memory_in_use() + ring - bare
        own = daemon.process.pid
        row("Daemon with 20 idle apps: CPU", [share[own] for share in shares], "% of a core")
        row("Daemon with 20 idle apps: RSS", [memory_bytes(own) / 1e6], "MB")
    peer = "20 dotnet-counters"
    row(
        "Pipeline for 20 apps: CPU",
        [sum(s.values()) for s in shares],
        "% of a core",
        peer,
        peer_cpu,
    )
    row("Pipeline for 20 apps: memory", [memory / 1e6], "MB", peer, [peer_memory / 1e6])
    full = memory + 96 * 2**20 - ring
    row("The same, once the ring has filled", [full / 1e6], "MB", peer, [peer_memory / 1e6])
