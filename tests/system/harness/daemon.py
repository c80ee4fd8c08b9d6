import contextlib
import os
import select
import signal
import time
import urllib.error
import urllib.request
from pathlib import Path

import yaml

from .machine import CLRTAP, libc
from .scrape import Scrape
from .waiting import eventually

STATE = Path("/run/clrtap")

http = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(url, **headers):
    """The status, the body as bytes, and the headers."""
    try:
        with http.open(urllib.request.Request(url, headers=headers), timeout=10) as response:
            return response.status, response.read(), response.headers
    except urllib.error.HTTPError as error:
        return error.code, error.read(), error.headers


def url_of(config):
    return "http://" + config.get("web", {}).get("listen_address", "127.0.0.1:10464")


@contextlib.contextmanager
def until_read(file):
    """After its block, waits until some process has opened `file` for reading and closed it."""
    in_close_nowrite = 0x10
    with open(libc.inotify_init1(os.O_CLOEXEC), "rb") as events:
        assert libc.inotify_add_watch(events.fileno(), bytes(file), in_close_nowrite) >= 0
        yield
        assert select.select([events], [], [], 20)[0], f"nothing has read {file}"


class Daemon:
    """`clrtap run`. Keyword arguments are the config's top-level keys."""

    def __init__(self, machine, user=None, env=None, name="clrtap", **config):
        self.machine, self.user, self.env = machine, user, env
        self.config_file = machine.folder / f"{name}.yaml"
        self.log_file = machine.folder / f"{name}.log"
        self.url = url_of(config)
        self.program = CLRTAP
        self.process = None
        self.configure(**config)

    def configure(self, **config):
        self.config_file.write_text(yaml.safe_dump(config))

    def start(self, ready=True, **options):
        with self.log_file.open("a") as log:
            self.process = self.machine.start(
                self.program,
                "run",
                "--config",
                self.config_file,
                user=self.user,
                env=self.env,
                stderr=log,
                **options,
            )
        eventually(self.is_ready if ready else lambda: self.get("/-/healthy")[0] == 200, 20, 0.03)
        return self

    def stop(self, how=signal.SIGTERM):
        started = time.monotonic()
        self.process.send_signal(how)
        status = self.process.wait(timeout=20)
        assert status == (-how if how == signal.SIGKILL else 0), self.log()
        assert time.monotonic() - started < 5

    def reload(self, **config):
        """Returns once this config is in force.

        The log cannot tell, as it holds back a repeated line. But one thread reads the config,
        applies it and serves HTTP, so any answer after the reading comes after the reload.
        """

        def refusals(scrape):
            return scrape.sum("clrtap_dropped_total", reason="config_refused")

        refused = refusals(self.scrape())
        self.configure(**config)
        with until_read(self.config_file):
            self.process.send_signal(signal.SIGHUP)
        self.url = url_of(config)
        assert refusals(eventually(self.scrape)) == refused, self.log()

    def get(self, path, **headers):
        return get(self.url + path, **headers)

    def is_ready(self):
        return self.get("/-/ready")[0] == 200

    def scrape(self):
        status, body, _ = self.get("/metrics")
        assert status == 200
        return Scrape(body.decode())

    def caught_up(self):
        """A scrape that has counted all that happened before this call."""
        asked = time.monotonic()

        def check():
            before = time.monotonic()
            scrape = self.scrape()
            return before - scrape.sum("clrtap_lag_seconds") > asked and scrape

        return eventually(check, timeout=30, interval=0.2)

    def log(self):
        return self.log_file.read_text() if self.log_file.exists() else ""

    def embedded(self, program, state=STATE):
        """The pid of an LTTng daemon that clrtap has started."""
        return int((state / f"{program}.pid").read_text().split()[0])
