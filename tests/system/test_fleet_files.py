"""The files in deploy/ work with the programs that they are for."""

import configparser
import re
import subprocess

import whisper
import yaml
from harness.app import App
from harness.backends import Carbon, Prometheus
from harness.daemon import Daemon
from harness.machine import SOURCE
from harness.waiting import eventually, listens

DEPLOY = SOURCE / "deploy"
METHODS = {"total": "last", "p99": "max", "max": "max"}


def test_points_pass_through_carbon_c_relay_to_two_carbons(machine):
    rules = (DEPLOY / "carbon/carbon-c-relay.conf").read_text()
    carbons = [Carbon(machine, port) for port in (2103, 2203)]
    for number, carbon in enumerate(carbons, 1):
        rules = rules.replace(f"carbon-{number}.example:2003", carbon.address)
        for name in ("storage-schemas.conf", "storage-aggregation.conf"):
            (carbon.folder / name).write_text((DEPLOY / "carbon" / name).read_text())
        carbon.start()
    (machine.folder / "relay.conf").write_text(rules)
    machine.start("carbon-c-relay", "-f", machine.folder / "relay.conf")
    eventually(lambda: listens(2003))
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

    eventually(arrived, timeout=60, interval=0.5)
    for carbon in carbons:
        carbon.stop()
        for file in carbon.folder.glob("whisper/dotnet/**/*.wsp"):
            info = whisper.info(str(file))
            assert info["aggregationMethod"] == METHODS.get(file.stem, "average")
            assert info["xFilesFactor"] == 0 and info["archives"][0]["secondsPerPoint"] == 10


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
