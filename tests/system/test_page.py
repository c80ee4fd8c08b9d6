"""The page at /, in Chromium."""

import json
from pathlib import Path

from harness.browser import Browser
from harness.daemon import Daemon
from harness.named import named_app
from harness.waiting import eventually, eventually_passes

MARKUP = "<img src=x onerror=alert(1)>"
APPS = "#processes tbody button"
DRAWN_PIXELS = """[...e.querySelectorAll('canvas')].flatMap(canvas =>
    [...canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data]
        .map((red, at, all) => at % 4 == 0 && all[at + 3] > 200 && all[at + 2] - red > 100)
).filter(Boolean).length"""


def shows(browser, selector, expected):
    def check():
        assert browser.texts(selector) == expected

    eventually_passes(check, timeout=40)


def test_from_no_process_to_charts_and_a_stopped_daemon(machine, daemon):
    browser = Browser(machine, daemon.url)
    shows(browser, "#status", ["ready"])
    assert "clrtap exec -- dotnet App.dll" in browser.texts("#empty pre")
    assert browser.texts("#processes, #detail, #incidents") == []

    small, large = named_app(machine, "Small"), named_app(machine, MARKUP, "--diagnostics")
    small.do("retain=2 collect=2")
    large.do("retain=40 emit=2 collect=2")
    large.begin("throw-paced=10000000")
    browser.click("#sort-heap")
    shows(browser, APPS, [MARKUP, "Small"])
    assert browser.texts("#empty") == []
    browser.click("#sort-heap")
    shows(browser, APPS, ["Small", MARKUP])
    assert browser.each("th[aria-sort]", "[e.textContent, e.ariaSort]") == [["Heap", "ascending"]]
    eventually(lambda: browser.texts("tbody tr:last-child td:nth-child(10).high"))

    browser.click("#processes tbody tr:last-child button")
    shows(browser, "#name", [MARKUP])
    eventually(lambda: any("End<b>" in name for name in browser.texts("#names :first-child td")))
    assert any("End<b>" in name for name in browser.texts("#names .card:nth-child(2) td"))
    eventually(lambda: "System.InvalidOperationException" in browser.texts("#names td"))
    assert browser.each("main img, #names b", "e.outerHTML") == []

    # The exceptions' chart has a line in the first colour, a blue, and its latest rate.
    eventually(lambda: browser.each("figure:nth-child(6)", DRAWN_PIXELS)[0] > 10, 40, 0.5)
    assert browser.texts("figure:nth-child(6) .legend b")[0].endswith("/s")
    assert len(browser.texts("figure")) == 8

    grounds = set()
    for scheme in ("dark", "light"):
        browser.prefer(scheme)
        grounds.update(browser.each("body", "getComputedStyle(e).backgroundColor"))
    assert len(grounds) == 2

    small.exit()
    shows(browser, APPS, [MARKUP, "Small"])
    shows(browser, "tr.exited td:nth-child(9)", ["–"])
    browser.driver.find_element("id", "filter").send_keys("sma")
    shows(browser, APPS, ["Small"])

    fetched = browser.each("body", "performance.getEntriesByType('resource').map(r => r.name)")[0]
    assert fetched and all(url.startswith(daemon.url) for url in fetched)
    assert browser.complaints() == []

    daemon.stop()
    eventually(lambda: browser.texts("#status.bad") and browser.texts("main.stale"))


def test_incidents_are_listed(machine):
    folder = machine.folder / "incidents"
    incidents = {"directory": str(folder), "gc_pause_over": "1ms", "after": "1s"}
    daemon = Daemon(machine, incidents=incidents).start()
    app = named_app(machine, MARKUP)
    app.begin("retain=40 " + "collect=2 sleep=1000 " * 60)
    browser = Browser(machine, daemon.url)
    _time, name, pid, rule, path = eventually(lambda: browser.texts("#incidents td"), timeout=60)
    assert (name, int(pid)) == (MARKUP, app.pid) and "gc_pause" in rule
    assert Path(path) in folder.iterdir()


def test_the_json_has_the_runtimes_numbers(machine, daemon):
    app = named_app(machine, "Shop")
    account = app.do("allocate=300 throw=900 collect=2")

    def check():
        processes = json.loads(daemon.get("/api/processes")[1])["processes"]
        assert len(processes) == 1
        process = processes[0]
        assert process["labels"] == {"app": "Shop", "pid": str(app.pid)}
        assert None not in process["values"].values(), "a figure names no metric"
        detail = json.loads(daemon.get(f"/api/processes/{process['id']}")[1])
        assert sum(one["total"] for one in detail["catching_methods"]) == account["exceptions"]
        assert detail["allocated_types"][0]["name"] == "System.Byte[]"
        assert all(set(line) - {None} for line in detail["lines"].values())

    eventually_passes(check)
    for target in ("0", "1x", "", "-1", "9" * 30, "../../metrics"):
        assert daemon.get(f"/api/processes/{target}")[0] == 404
    policy = daemon.get("/")[2]["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
