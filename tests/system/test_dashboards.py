"""The generated files are current, and the sources pass tsc and the linters."""

import subprocess

import yaml
from harness.machine import SOURCE

GENERATOR = SOURCE / "grafana-dashboards"
GENERATED = ("grafana-dashboards/[pg]*/*.json", "deploy/grafana/provisioning/alerting/*.json")


def generated_under(root):
    return {
        str(file.relative_to(root)): file.read_text()
        for pattern in GENERATED
        for file in root.glob(pattern)
    }


def test_sources_are_clean_and_the_json_is_current(tmp_path):
    for command in ("npm ci --no-audit --no-fund", "npm run check"):
        subprocess.run(command.split(), cwd=GENERATOR, check=True)
    subprocess.run(["node", "build/generate.js", tmp_path], cwd=GENERATOR, check=True)
    fresh, committed = generated_under(tmp_path), generated_under(SOURCE)
    assert len(fresh) == 7
    stale = [path for path in fresh | committed if fresh.get(path) != committed.get(path)]
    assert stale == [], "run `npm run generate` in grafana-dashboards"


def test_compose_mounts_what_exists_and_listens_on_loopback():
    deploy = SOURCE / "deploy"
    services = yaml.safe_load((deploy / "compose.yaml").read_text())["services"]
    for service in services.values():
        for volume in service["volumes"]:
            assert not volume.startswith(".") or (deploy / volume.split(":")[0]).exists()
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
    config = deploy / "prometheus/compose-prometheus.yaml"
    checked = subprocess.check_output(["promtool", "check", "config", config], text=True)
    assert "3 rule files found" in checked
