from prometheus_client.parser import text_string_to_metric_families

from .waiting import NotYet


class Scrape:
    """A page in Prometheus's text format."""

    def __init__(self, text):
        self.text = text
        self.samples = [
            sample for family in text_string_to_metric_families(text) for sample in family.samples
        ]

    def series(self, name, **labels):
        wanted = {key: str(value) for key, value in labels.items()}.items()
        return [s for s in self.samples if s.name == name and wanted <= s.labels.items()]

    def sum(self, name, **labels):
        """Fails if there is no such series: absent is not zero."""
        series = self.series(name, **labels)
        if not series:
            raise NotYet(f"no {name}{labels}")
        return sum(sample.value for sample in series)

    def by(self, label, name, **labels):
        sums = {}
        for sample in self.series(name, **labels):
            sums[sample.labels.get(label)] = sums.get(sample.labels.get(label), 0) + sample.value
        return sums

    def gaps(self):
        return {key: n for key, n in self.by("reason", "clrtap_data_gaps_total").items() if n}

    def counters(self):
        """Every series of the apps that must never fall."""
        return {
            (sample.name, tuple(sorted(sample.labels.items()))): sample.value
            for sample in self.samples
            if sample.name.startswith("dotnet_")
            and sample.name.endswith(("_total", "_bucket", "_seconds_count", "_seconds_sum"))
        }


def assert_none_fell(earlier, later):
    now = later.counters()
    assert {key: n for key, n in earlier.counters().items() if now.get(key, -1) < n} == {}
