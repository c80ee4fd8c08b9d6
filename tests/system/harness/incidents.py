import json

from .daemon import Daemon
from .machine import CLRTAP
from .replay import replay
from .waiting import eventually


class Recorder(Daemon):
    """A daemon that keeps incidents. Keyword arguments are the keys under `incidents`."""

    def __init__(self, machine, config=None, **incidents):
        self.directory = incidents.pop("directory", machine.folder / "incidents")
        self.incidents = {"directory": str(self.directory), "after": "1s"} | incidents
        super().__init__(machine, incidents=self.incidents, **(config or {}))

    def folders(self):
        return sorted(self.directory.glob("2*"))

    def counts(self):
        return self.scrape().by("rule", "clrtap_incidents_total")

    def await_counts(self, **by_rule):
        eventually(lambda: self.counts() == by_rule, timeout=60, interval=0.3)
        return self.folders()

    def listed(self):
        return json.loads(self.get("/api/processes")[1])["incidents"]

    def capture(self, *target, **options):
        return self.machine.run(CLRTAP, "capture", "--config", self.config_file, *target, **options)


def assert_opens_cleanly(machine, folder):
    opened = machine.run("babeltrace2", folder, "--output-format=dummy")
    assert opened.stderr == ""
    assert replay(machine, folder).stderr == ""
