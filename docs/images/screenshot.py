"""Takes docs/images/page.png, of the sample and two other apps. After tests/run.sh:

dotnet build deploy/sample -c Release -o build/sample
tests/isolated.sh docs/images/screenshot.py
"""

import time

from harness.app import traced
from harness.browser import Browser
from harness.daemon import Daemon
from harness.machine import MOUNTS, SOURCE, Machine
from harness.named import named_app

CALM = "allocate=10 throw=1 sleep=400 "
TROUBLED = "retain=1 allocate=30 allocate-large=20 rethrow=9 contend=2 collect=2 sleep=400 "

machine = Machine()
try:
    daemon = Daemon(machine).start()
    machine.start(*traced(assembly=MOUNTS / "build/sample/Sample.dll"))
    named_app(machine, "Shop.Api").begin("allocate=4 throw=3 contend=1 sleep=300 " * 2000)
    search = named_app(machine, "Shop.Search", "--diagnostics")
    search.begin("retain=60 " + CALM * 370 + TROUBLED * 400)
    time.sleep(240)
    browser = Browser(machine, daemon.url, size=(1440, 900))
    time.sleep(4)
    browser.resize(1440, browser.each("body", "e.scrollHeight")[0] + 1)
    time.sleep(3)
    browser.driver.save_screenshot(str(SOURCE / "docs/images/page.png"))
finally:
    machine.close()
