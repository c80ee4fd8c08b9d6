import json
import subprocess
import urllib.parse

from .daemon import get
from .waiting import eventually, listens

PORT = 8080
SERVE = f"""
from wsgiref.simple_server import make_server
from django.core.management import call_command
from graphite.wsgi import application
call_command("migrate", run_syncdb=True, verbosity=0, skip_checks=True)
make_server("127.0.0.1", {PORT}, application).serve_forever()
"""


class GraphiteWeb:
    """graphite-web on the files of a Carbon."""

    def __init__(self, machine, carbon):
        settings = {
            "SECRET_KEY": "test",
            "TIME_ZONE": "UTC",
            "GRAPHITE_ROOT": str(carbon.folder),
            "STORAGE_DIR": str(carbon.folder),
            "LOG_DIR": str(carbon.folder),
            "WHISPER_DIR": str(carbon.folder / "whisper"),
            "CARBONLINK_HOSTS": [],
            "DEFAULT_XFILES_FACTOR": 0,
        }
        (carbon.folder / "whisper").mkdir(exist_ok=True)
        lines = [f"{key} = {value!r}\n" for key, value in settings.items()]
        (carbon.folder / "web_settings.py").write_text("".join(lines))
        machine.start(
            *("/usr/bin/python3", "-c", SERVE),
            env={"PYTHONPATH": str(carbon.folder), "GRAPHITE_SETTINGS_MODULE": "web_settings"},
            stderr=subprocess.DEVNULL,
        )

    def ask(self, path, **parameters):
        eventually(lambda: listens(PORT), timeout=60)
        query = urllib.parse.urlencode(parameters)
        status, body, _ = get(f"http://127.0.0.1:{PORT}/{path}?{query}")
        assert status == 200, f"{parameters}: {body[-1500:].decode()}"
        return json.loads(body)

    def find(self, pattern):
        return [node["text"] for node in self.ask("metrics/find", query=pattern)]

    def series(self, target, seconds):
        return self.ask("render", target=target, format="json", **{"from": f"-{seconds}s"})

    def render(self, target, seconds):
        """The points that are not null, by the name of each series that has any."""
        series = self.series(target, seconds)
        points = {s["target"]: [v for v, _ in s["datapoints"] if v is not None] for s in series}
        assert len(points) == len(series), f"{target} gives two series one name"
        return {name: values for name, values in points.items() if values}
