import signal
import time
import urllib.error
import urllib.request
from pathlib import Path

import yaml

from .machine import CLRTAP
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


class Daemon:
    """`clrtap run`. Keyword arguments are the config's top-level keys."""

    def __init__(self, machine, user=None, env=None, name="clrtap", **config):
        self.machine, self.user, self.env = machine, user, env
        self.config_file = machine.folder / f"{name}.yaml"
        self.log_file = machine.folder / f"{name}.log"
        self.url = "http://" + config.get("web", {}).get("listen_address", "127.0.0.1:10464")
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
        self.configure(**config)
        self.process.send_signal(signal.SIGHUP)
        eventually(lambda: "has been reloaded" in self.log())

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
