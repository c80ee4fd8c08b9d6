"""The files in deploy/ work with the programs that they are for."""

import configparser
import re
import socket
import subprocess
import time

import whisper
import yaml
from harness.app import App
from harness.backends import Carbon, Prometheus
from harness.daemon import Daemon
from harness.machine import SOURCE
from harness.replay import GOLDEN, replay
from harness.waiting import eventually, eventually_passes, listens

DEPLOY = SOURCE / "deploy"
METHODS = {"total": "last", "p99": "max", "max": "max"}


def carbons_behind_relay(machine, **settings):
    """Two carbons, and carbon-c-relay at port 2003, all with the shipped files."""
    rules = (DEPLOY / "carbon/carbon-c-relay.conf").read_text()
    carbons = [Carbon(machine, port, **settings) for port in (2103, 2203)]
    for number, carbon in enumerate(carbons, 1):
        rules = rules.replace(f"carbon-{number}.example:2003", carbon.address)
        for name in ("storage-schemas.conf", "storage-aggregation.conf"):
            (carbon.folder / name).write_text((DEPLOY / "carbon" / name).read_text())
    (machine.folder / "relay.conf").write_text(rules)
    (arguments,) = re.findall(
        r'^DAEMON_ARGS="(.*)"', (DEPLOY / "carbon/carbon-c-relay.default").read_text(), re.M
    )
    arguments = arguments.replace("/etc/carbon-c-relay.conf", str(machine.folder / "relay.conf"))
    for carbon in carbons:
        carbon.start()
    machine.start("carbon-c-relay", *arguments.split())
    eventually(lambda: listens(2003))
    return carbons


def test_points_pass_through_carbon_c_relay_to_two_carbons(machine):
    carbons = carbons_behind_relay(machine)
    Daemon(machine, graphite={"address": "127.0.0.1:2003", "interval": "1s"}).start()
    account = App(machine).do("throw=77 collect=2")

    def arrived():
        path = "dotnet.*.Workload.0.exceptions.total"
        (holder,) = [carbon for carbon in carbons if carbon.paths(path)] or [None]
        assert holder and holder.last(path) == account["exceptions"]
        shards = [set(carbon.paths("dotnet.**.*")) for carbon in carbons]
        assert min(map(len, shards)) > 30 and not shards[0] & shards[1]
        last_nodes = {path.rpartition(".")[2] for path in shards[0] | shards[1]}
        assert last_nodes == {"total", "per_second", "value", "p50", "p99", "max"}

    eventually_passes(arrived, timeout=60, interval=0.5)
    for carbon in carbons:
        carbon.stop()
        for file in carbon.folder.glob("whisper/dotnet/**/*.wsp"):
            info = whisper.info(str(file))
            assert info["aggregationMethod"] == METHODS.get(file.stem, "average")
            assert info["xFilesFactor"] == 0 and info["archives"][0]["secondsPerPoint"] == 10


def test_the_relay_spreads_one_tagged_metric_of_many_hosts_and_keeps_its_tags(machine):
    carbons = carbons_behind_relay(machine, TAG_HASH_FILENAMES=False)
    hosts = [f"web-{number}.example" for number in range(20)]
    lines = replay(machine, GOLDEN / "trace", "graphite", graphite={"tags": True}).stdout
    path = re.search(r"\S+\.exceptions\.total;\S+", lines)[0]
    with socket.create_connection(("127.0.0.1", 2003)) as relay:
        for host in hosts:
            relay.sendall(f"{path.replace('golden', host)} 1 {time.time():.0f}\n".encode())

    def hosts_at(carbon):
        names = [file.stem.replace("_DOT_", ".") for file in carbon.folder.rglob("*.wsp")]
        form = r"dotnet\.exceptions\.total;app=Workload;host=(.+);slot=0"
        return [found[1] for name in names if (found := re.fullmatch(form, name))]

    eventually(lambda: sorted(hosts_at(carbons[0]) + hosts_at(carbons[1])) == sorted(hosts), 60)
    assert min(len(hosts_at(carbon)) for carbon in carbons) >= 5


def test_the_carbon_of_the_compose_file_takes_ten_new_apps_in_one_flush(machine):
    settings = configparser.ConfigParser()
    settings.optionxform = str
    settings["cache"] = {"MAX_CREATES_PER_MINUTE": "50"}  # As the image has it.
    graphite = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["graphite"]
    for source, target, *_ in (volume.split(":") for volume in graphite["volumes"]):
        if target == "/opt/graphite/conf/carbon.conf":
            settings.read_string((DEPLOY / source).read_text())
    carbon = Carbon(machine, **settings["cache"]).start()
    paths = sorted(f"dotnet.app{app}.series{series}" for app in range(10) for series in range(78))
    with socket.create_connection(("127.0.0.1", carbon.port)) as connection:
        connection.sendall("".join(f"{path} 1 {time.time():.0f}\n" for path in paths).encode())
    eventually(lambda: carbon.paths("dotnet.*.*") == paths, timeout=40, interval=0.5)


def test_the_aggregation_rules_also_fit_tagged_series():
    rules = configparser.ConfigParser(interpolation=None)
    rules.read(DEPLOY / "carbon/storage-aggregation.conf")
    path = "dotnet.exceptions.total;app=Shop.max"
    matching = [rule for rule in rules.sections() if re.search(rules[rule]["pattern"], path)]
    assert matching == ["clrtap_totals"]


def test_prometheus_scrapes_with_the_shipped_job(machine, daemon):
    (job,) = yaml.safe_load((DEPLOY / "prometheus/scrape.yaml").read_text())["scrape_configs"]
    (machine.folder / "clrtap-targets").mkdir()
    (machine.folder / "clrtap-targets/web.yaml").write_text('[{targets: ["127.0.0.1:10464"]}]')
    prometheus = Prometheus(machine, scrape_configs=[job | {"scrape_interval": "500ms"}])
    eventually(lambda: prometheus.value('clrtap_ready{job="clrtap"}') == 1, timeout=60)


def test_the_ansible_role_passes_its_linter(machine):
    machine.run("cp", "-r", DEPLOY / "ansible", machine.folder)
    options = {"cwd": machine.folder / "ansible", "stdin": subprocess.DEVNULL, "timeout": 300}
    machine.run("ansible-lint", "--offline", "--strict", "site.yaml", "roles/clrtap", **options)
