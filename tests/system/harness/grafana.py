"""Asks a dashboard's queries as Grafana would, with its variables filled in."""

import json
import math
import re
import time

from .machine import SOURCE


class Board:
    """A committed dashboard. A variable that is not given has its default, or else All."""

    def __init__(self, name, server, **chosen):
        self.server = server
        self.json = json.loads(
            (SOURCE / f"grafana-dashboards/{self.BACKEND}/{name}.json").read_text()
        )
        self.variables = {v["name"]: v for v in self.json["templating"]["list"]}
        self.values = {key: v.get("allValue") for key, v in self.variables.items()} | chosen
        self.panels = {p["title"]: p for p in self.json["panels"] if p["type"] != "row"}
        assert len(self.panels) == sum(p["type"] != "row" for p in self.json["panels"])
        self.marks = {m["name"]: m for m in self.json.get("annotations", {}).get("list", [])}

    def fill(self, text):
        return re.sub(r"\$(\w+)", lambda match: self.values[match[1]], text)

    def panel(self, title):
        """The points by legend, over all of the panel's queries, each of which must give some."""
        found = {}
        for target in self.panels[title]["targets"]:
            series = self.ask(target, seconds=5)
            assert series, f"no data for {title}: {target}"
            found |= series
        return found

    def latest(self, title):
        return {legend: points[-1] for legend, points in self.panel(title).items()}


class PrometheusBoard(Board):
    BACKEND = "prometheus"

    def ask(self, target, seconds):
        query, now = self.fill(target["expr"]), time.time()
        if target.get("instant"):
            result = self.server.api("query", query=query)["result"]
        else:
            span = {"start": now - seconds, "end": now, "step": 1}
            result = self.server.api("query_range", query=query, **span)["result"]
        found = {}
        for series in result:
            labels = {"host": ""} | series["metric"]
            legend = re.sub(r"{{(\w+)}}", lambda name: labels[name[1]], target["legendFormat"])
            points = [float(value) for _, value in series.get("values") or [series["value"]]]
            assert legend.strip() not in found, f"{query} gives two series one name"
            found[legend.strip()] = [point for point in points if not math.isnan(point)]
        return {legend: points for legend, points in found.items() if points}

    def mark(self, name):
        mark = self.marks[name]
        return self.ask({"expr": mark["expr"], "legendFormat": mark["titleFormat"]}, seconds=600)

    def options(self, variable):
        query = self.fill(self.variables[variable]["query"])
        selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", query).groups()
        return self.server.api(f"label/{label}/values", **{"match[]": selector})


class GraphiteBoard(Board):
    BACKEND = "graphite"

    def ask(self, target, seconds):
        return self.server.render(self.fill(target["target"]), seconds)

    def mark(self, name):
        return self.ask(self.marks[name]["target"], seconds=600)

    def options(self, variable):
        query, regex = (self.variables[variable][key] for key in ("query", "regex"))
        names = self.server.find(self.fill(query))
        return sorted({name for name in names if re.search(regex.strip("/"), name)})
