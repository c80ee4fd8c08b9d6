import json
import signal
import subprocess
import time
import urllib.parse

import whisper
import yaml

from .daemon import get
from .waiting import NotYet, eventually, listens


class Carbon:
    """carbon-cache, keeping a point a second. Keyword arguments are settings of carbon.conf."""

    def __init__(self, machine, port=2003, **overrides):
        self.machine, self.port = machine, port
        self.address = f"127.0.0.1:{port}"
        self.folder = machine.folder / f"carbon-{port}"
        self.folder.mkdir()
        self.process = None
        (self.folder / "storage-schemas.conf").write_text(
            "[all]\npattern = .\nretentions = 1s:30m\n"
        )
        settings = {
            "STORAGE_DIR": self.folder,
            "CONF_DIR": self.folder,
            "LOCAL_DATA_DIR": self.folder / "whisper",
            "LOG_DIR": self.folder,
            "PID_DIR": self.folder,
            "LINE_RECEIVER_INTERFACE": "127.0.0.1",
            "LINE_RECEIVER_PORT": port,
            "PICKLE_RECEIVER_PORT": 0,
            "CACHE_QUERY_INTERFACE": "127.0.0.1",
            "CACHE_QUERY_PORT": port + 4999,
            "MAX_CREATES_PER_MINUTE": "inf",
            "MAX_UPDATES_PER_SECOND": "inf",
            "ENABLE_TAGS": False,
            "CARBON_METRIC_INTERVAL": 0,
        } | overrides
        lines = [f"{key} = {value}" for key, value in settings.items()]
        (self.folder / "carbon.conf").write_text("\n".join(["[cache]", *lines, ""]))

    def start(self):
        (self.folder / "carbon-cache-a.pid").unlink(missing_ok=True)
        self.process = self.machine.start(
            "carbon-cache",
            f"--config={self.folder}/carbon.conf",
            "--debug",
            "start",
            stdout=subprocess.DEVNULL,
        )
        eventually(lambda: listens(self.port), timeout=60)
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait(timeout=30)

    def paths(self, pattern="**.*"):
        root = self.folder / "whisper"
        files = root.glob(pattern.replace(".", "/") + ".wsp")
        return sorted(str(file.relative_to(root))[:-4].replace("/", ".") for file in files)

    def points(self, pattern):
        """The values by stamp in the one whisper file that matches."""
        paths = self.paths(pattern)
        if not paths:
            raise NotYet(f"nothing matches {pattern}")
        assert len(paths) == 1, f"{pattern} matches {paths}"
        file = self.folder / "whisper" / (paths[0].replace(".", "/") + ".wsp")
        try:
            (start, end, step), values = whisper.fetch(str(file), time.time() - 1500)
        except whisper.CorruptWhisperFile as error:
            raise NotYet("carbon is still creating the file") from error
        return {t: v for t, v in zip(range(start, end, step), values) if v is not None}

    def last(self, pattern):
        points = self.points(pattern)
        if not points:
            raise NotYet(f"{pattern} has no points")
        return points[max(points)]


class Prometheus:
    """Scrapes clrtap twice a second."""

    URL = "http://127.0.0.1:9090"

    def __init__(self, machine, targets=("127.0.0.1:10464",), scraping=None, **extra):
        config = machine.folder / "prometheus.yaml"
        job = {"job_name": "clrtap", "static_configs": [{"targets": list(targets)}]}
        job |= scraping or {}
        timing = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
        config.write_text(yaml.safe_dump({"global": timing, "scrape_configs": [job]} | extra))
        machine.start(
            "prometheus",
            f"--config.file={config}",
            f"--storage.tsdb.path={machine.folder}/tsdb",
            "--web.listen-address=127.0.0.1:9090",
            stderr=subprocess.DEVNULL,
        )

    def api(self, path, **parameters):
        status, body, _ = get(f"{self.URL}/api/v1/{path}?{urllib.parse.urlencode(parameters)}")
        if status == 503:
            raise NotYet("Prometheus is starting")
        assert status == 200, body
        return json.loads(body)["data"]

    def value(self, query):
        result = self.api("query", query=query)["result"]
        if not result:
            raise NotYet(f"{query} gives nothing")
        assert len(result) == 1, f"{query} gives {result}"
        return float(result[0]["value"][1])
