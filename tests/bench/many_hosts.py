"""A central collector with 50 and 500 hosts. Each host is a real live session with a host name of
its own, but one session daemon has them all, and each app records into ten of them."""

import re
import time

from harness.app import App
from harness.daemon import Daemon
from harness.lttng import Lttng, lttng
from harness.waiting import eventually
from measuring import cpu_seconds, machine, memory_bytes, row

SESSIONS_PER_APP = 10
EVENTS = "DotNETRuntime:ExceptionCatchStart"


def start_session(host, sessiond, number, pid):
    host.run("nsenter", f"--target={sessiond}", "--uts", "hostname", f"host-{number}")
    name = f"fleet-{number}"
    lttng(host, "create", name, "--live=250000", "--set-url=net://127.0.0.1")
    lttng(host, "enable-channel", "-u", "--subbuf-size=16k", "--num-subbuf=8", "clr")
    lttng(host, "add-context", "-u", "-t", "vpid", "-t", "vtid")
    lttng(host, "enable-event", "-u", "-c", "clr", EVENTS)
    lttng(host, "track", "-u", f"--vpid={pid}")
    lttng(host, "start")


def measure(rounds):
    for count in (50, 500):
        with machine() as host:
            services = Lttng(host).start("relayd")
            sessiond = host.start(
                "unshare", "--uts", "lttng-sessiond", "--no-kernel", "--quiet"
            ).pid
            eventually(services.answers)
            daemon = Daemon(host, lttng=services.config, central={"sessions": "fleet-.*"}).start()
            apps = [App(host) for _ in range(count // SESSIONS_PER_APP)]
            for number in range(count):
                start_session(host, sessiond, number, apps[number // SESSIONS_PER_APP].pid)

            def delay_until_all_show():
                wanted = [app.do("throw=100") for app in apps][0]["exceptions"]
                started = time.monotonic()
                line = re.compile(rb"^dotnet_exceptions_total.*host=.* %d$" % wanted, re.M)
                eventually(lambda: len(line.findall(daemon.get("/metrics")[1])) == count, 120, 0.05)
                return time.monotonic() - started

            delay_until_all_show()
            delays = [delay_until_all_show() for _ in range(rounds)]
            pids = daemon.process.pid, services.daemons["relayd"].pid
            ours, relay = [], []
            for _ in range(rounds):
                before, started = [cpu_seconds(pid) for pid in pids], time.monotonic()
                for app in apps:
                    app.begin("throw=10 sleep=100 " * 20)
                for app in apps:
                    app.finish()
                for shares, pid, earlier in zip((ours, relay), pids, before):
                    shares.append((cpu_seconds(pid) - earlier) / (time.monotonic() - started) * 100)
            at = f"Collector with {count} hosts"
            row(f"{at}, 100 events/s each: CPU", ours, "% of a core", "its relay", relay)
            row(f"{at}: from event to /metrics", delays, "s")
            row(f"{at}: RSS", [memory_bytes(daemon.process.pid) / 1e6], "MB")
