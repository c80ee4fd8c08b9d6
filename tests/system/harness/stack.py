import json
from statistics import mean

from .backends import Carbon, Prometheus
from .grafana import GraphiteBoard, PrometheusBoard
from .graphite_web import GraphiteWeb
from .machine import SOURCE
from .rules import quickened_rules

PREFIX = "acme.dotnet"  # Two nodes, to catch a query that counts them from the left.
SCRAPED, UNREACHABLE = "127.0.0.1:10464", "127.0.0.1:10465"


class Stack:
    """Real Prometheus and Graphite, as the dashboards see them. Rates cover 10 seconds."""

    def __init__(self, machine):
        rules = quickened_rules(machine.folder, seconds_a_minute=2)
        self.prometheus = Prometheus(machine, (SCRAPED, UNREACHABLE), rule_files=rules)
        self.carbon = Carbon(machine).start()
        self.graphite = GraphiteWeb(machine, self.carbon)
        self.graphite_config = {
            "address": self.carbon.address,
            "prefix": PREFIX,
            "host": "web-01",
            "interval": "1s",
            "window": "10s",
            "by_name": True,
        }

    def board(self, backend, name, app="Shop.Api"):
        if backend == "graphite":
            return GraphiteBoard(name, self.graphite, prefix=PREFIX, app=app.replace(".", "_"))
        return PrometheusBoard(name, self.prometheus, **{"app": app, "__rate_interval": "10s"})

    def graphite_alert(self, title):
        """For each series of a Grafana rule, whether its last seconds meet the condition."""
        file = SOURCE / "deploy/grafana/provisioning/alerting/graphite.json"
        rules = {rule["title"]: rule for rule in json.loads(file.read_text())["groups"][0]["rules"]}
        query, reduce, threshold = (step["model"] for step in rules[title]["data"])
        target = query["target"].replace("dotnet.", f"{PREFIX}.")
        # Grafana tells one alert from another by these.
        names = [series["tags"]["name"] for series in self.graphite.series(target, 5)]
        assert len(set(names)) == len(names)
        reducer = {"mean": mean, "max": max}[reduce["reducer"]]
        (limit,) = threshold["conditions"][0]["evaluator"]["params"]
        series = self.graphite.render(target, 5)
        return {name: reducer(points) > limit for name, points in series.items()}
