"""A section of the checkpoint that is damaged, or a field that is unknown, loses nothing else."""

import signal

import pytest
from harness.app import App
from harness.backends import Carbon
from harness.checkpoints import HEADER, field, fields_of, read_sections, section, write_sections
from harness.hosts import Host, Network
from harness.incidents import Recorder
from harness.waiting import eventually

SECTIONS = ["health", "processes", "app_sums", "graphite_slots", "lttng", "central", "incidents"]
EXCEPTIONS = "dotnet_exceptions_total"


class KilledCollector:
    """A daemon with something in every section, which is killed. Its own app has thrown 5 times
    and another host's 7 times before that, and they throw 10 and 20 times after."""

    def __init__(self, machine, sum_by_app=False):
        network = Network(machine)
        self.carbon = Carbon(machine).start()
        config = network.collector_config | {
            "graphite": {"address": self.carbon.address, "interval": "1s", "host": "here"},
            "prometheus": {"sum_by_app": sum_by_app},
        }
        self.daemon = Recorder(machine, config).start()
        valid = self.daemon.config_file.read_text()
        self.daemon.configure(no_such_key=1)
        self.daemon.process.send_signal(signal.SIGHUP)  # For a count of clrtap's own.
        eventually(lambda: "keeping the old config" in self.daemon.log())
        self.daemon.config_file.write_text(valid)
        host = Host(network, "web-1").start_sender()
        first = App(machine)
        eventually(lambda: self.in_slot(0) == 0)
        self.local = App(machine)
        eventually(lambda: self.in_slot(1) == 0)
        first.exit()
        eventually(lambda: self.in_slot(0, "process.running.value") == 0)
        eventually(host.is_ready, timeout=30, interval=0.3)
        self.remote = host.app()
        self.throw(5, 7)
        self.daemon.capture(self.local.pid)
        self.await_exceptions(5, 7)
        self.daemon.stop(signal.SIGKILL)
        self.throw(10, 20)

    def in_slot(self, slot, path="exceptions.total"):
        return self.carbon.last(f"dotnet.here.Workload.{slot}.{path}")

    def throw(self, local, remote):
        self.local.do(f"throw={local}")
        self.remote.do(f"throw={remote}")

    def await_exceptions(self, local, remote):
        expected = {None: local, "web-1": remote}
        eventually(lambda: self.daemon.scrape().by("host", EXCEPTIONS) == expected)

    def assert_goes_on(self, local, remote, lost=None):
        """Starts the daemon, which must come to these counts and lack nothing but `lost`."""
        self.daemon.start()
        self.await_exceptions(local, remote)
        self.throw(100, 200)
        self.await_exceptions(local + 100, remote + 200)
        scrape = self.daemon.scrape()
        assert scrape.gaps() == ({"checkpoint_unusable": 1} if lost else {})
        assert (f"start afresh: {lost}\n" in self.daemon.log()) == bool(lost)
        assert self.daemon.counts() == ({} if lost == "incidents" else {"capture": 1})
        refused = scrape.sum("clrtap_dropped_total", reason="config_refused")
        assert refused == (0 if lost == "health" else 1)
        slot = 0 if lost in ("graphite_slots", "processes") else 1
        eventually(lambda: self.in_slot(slot) == (110 if lost == "processes" else local + 100))


def damage(name):
    """Spoils the section's size, so that it also no longer leads to the next one."""
    sections = read_sections()
    assert sorted(sections) == sorted(SECTIONS)
    sections[name][HEADER.size - 4] ^= 0x10
    write_sections(sections.values())


@pytest.mark.parametrize("name", SECTIONS)
def test_a_damaged_section_loses_only_itself(machine, name):
    collector = KilledCollector(machine, sum_by_app=name == "app_sums")
    damage(name)
    local, remote = {"processes": (10, 20), "lttng": (5, 27)}.get(name, (15, 27))
    collector.assert_goes_on(local, remote, lost=name)


def test_sums_by_app_outlast_the_processes(machine):
    collector = KilledCollector(machine, sum_by_app=True)
    damage("processes")
    collector.assert_goes_on(15, 27, lost="processes")


def test_unknown_fields_and_sections_are_passed_over(machine):
    collector = KilledCollector(machine)
    unknown = field(999, b"of a later release")
    later = []
    for stored in read_sections().values():
        name, *middle, (tag, state) = fields_of(stored[HEADER.size :])
        rest = b"".join(field(*one) for one in middle) + field(3, field(1, b"later"))
        later.append(section(field(*name) + unknown + rest + field(tag, unknown + state + unknown)))
    write_sections([section(field(1, b"later") + rest + field(tag, unknown)), *later])
    collector.assert_goes_on(15, 27)
