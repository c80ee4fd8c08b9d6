"""Further hosts, each with its own network, name and LTTng, on a bridge in this machine."""

import subprocess

import yaml

from .app import App, traced
from .machine import CLRTAP
from .waiting import eventually, listens

COLLECTOR = "10.77.0.1"


class Network:
    """The bridge, and a relay that listens on it."""

    def __init__(self, machine):
        self.machine = machine
        self.output = machine.folder / "relay"
        self.hosts = 0
        # Without an address of its own, a bridge changes it as ports join, and hosts lose it.
        script = f"""
            ip link add hub address 02:00:00:00:00:01 type bridge
            ip addr add {COLLECTOR}/16 dev hub; ip link set hub up"""
        machine.run("sh", "-ec", script)
        self.start_relay()
        self.collector_config = {
            "lttng": {"relay_directory": str(self.output)},
            "central": {"sessions": "clrtap-.*|by-hand", "listen_address": f"{COLLECTOR}:10465"},
        }

    def start_relay(self):
        # This machine's network namespace has no interface but loopback and the bridge.
        ports = ["--control-port=tcp://0.0.0.0:5342", "--data-port=tcp://0.0.0.0:5343"]
        self.relay = self.machine.start(
            "lttng-relayd", *ports, f"--output={self.output}", stderr=subprocess.DEVNULL
        )
        eventually(lambda: listens(5344))


class Host:
    def __init__(self, network, name):
        self.machine, self.name = network.machine, name
        network.hosts += 1
        self.link = f"host{network.hosts}"
        # A new /run would hide the build, so only LTTng's and clrtap's folders are new.
        script = f"""
            hostname {name}; mkdir -p /run/lttng /run/clrtap
            for folder in /run/lttng /run/clrtap /dev/shm; do
                mount -t tmpfs -o mode=755 none $folder
            done
            echo; exec sleep infinity"""
        holder = self.machine.start(
            "unshare", "--net", "--mount", "--uts", "sh", "-ec", script, stdout=subprocess.PIPE
        )
        holder.stdout.readline()
        self.enter = ["nsenter", f"--target={holder.pid}", "--net", "--mount", "--uts"]
        script = f"""
            ip link add {self.link} type veth peer name eth0 netns {holder.pid}
            ip link set {self.link} master hub up"""
        self.machine.run("sh", "-ec", script)
        address = f"10.77.{1 + network.hosts // 250}.{1 + network.hosts % 250}/16"
        self.run(
            "sh", "-ec", f"ip link set lo up; ip addr add {address} dev eth0; ip link set eth0 up"
        )

    def run(self, *command, **options):
        return self.machine.run(*self.enter, *command, **options)

    def start_sender(self, program=CLRTAP, **config):
        self.config_file = self.machine.folder / f"{self.name}.yaml"
        self.configure(**config)
        with (self.machine.folder / f"{self.name}.log").open("a") as log:
            self.sender = self.machine.start(
                *self.enter, program, "run", "--config", self.config_file, stderr=log
            )
        return self

    def configure(self, **config):
        sending = {"lttng": {"relay": f"net://{COLLECTOR}"}, "central": {"send_only": True}}
        self.config_file.write_text(yaml.safe_dump(sending | config))

    def is_ready(self):
        return (
            self.run("curl", "-sf", "http://127.0.0.1:10464/-/ready", check=False).returncode == 0
        )

    def app(self, **options):
        return App(self.machine, self.enter + traced("serve"), **options)

    def plug(self, state):
        self.machine.run("ip", "link", "set", self.link, state)
