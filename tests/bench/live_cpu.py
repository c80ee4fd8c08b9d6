"""CPU for each live event, beside babeltrace2 reading a twin session of the same apps."""

import os
import re
import subprocess

from harness.app import GC_MODES, App
from harness.daemon import Daemon
from harness.lttng import Lttng, copy_session
from measuring import cpu_seconds, machine, row

LOADS = {
    "exceptions": ("throw=1500000", {}),
    "allocation": ("allocate=30000", {}),
    "collections": ("collect-often=60000", {}),
    "exceptions in 2,000 methods on 64 threads": ("throw-varied=600000", {}),
    "allocation of 500 types on 64 threads": ("allocate-varied=20000", {}),
    "collections of server GC": ("collect-often=20000", GC_MODES["server"]),
}


def measure(rounds):
    for load, (steps, env) in LOADS.items():
        ours, theirs = [], []
        with machine() as host:
            services = Lttng(host).start()
            daemon = Daemon(host, lttng=services.config).start()
            copy_session(host, "twin")
            app = App(host, env=env)
            url = f"net://127.0.0.1/host/{os.uname().nodename}/twin"
            options = ["--input-format=lttng-live", url, "--component=sink.utils.counter"]
            peer = host.start("babeltrace2", *options, "--params=step=+0", stdout=subprocess.PIPE)
            app.do("sleep=1500 " + steps)
            before = daemon.caught_up()
            for _ in range(rounds):
                started = cpu_seconds(daemon.process.pid), cpu_seconds(peer.pid)
                app.do(steps + " sleep=700")
                spent = (
                    cpu_seconds(daemon.process.pid) - started[0],
                    cpu_seconds(peer.pid) - started[1],
                )
                after = daemon.caught_up()
                events = after.sum("clrtap_events_total") - before.sum("clrtap_events_total")
                ours.append(spent[0] / events * 1e9)
                theirs.append(spent[1] / events * 1e9)
                before = after
            peer.send_signal(2)
            seen = int(re.search(r"(\d+) Event messages", peer.communicate()[0]).group(1))
            # Unless the peer really read them, its figure means nothing.
            assert seen > 0.9 * rounds * events, (seen, events)
        row(f"CPU per live event: {load}", ours, "ns", "babeltrace2", theirs)
