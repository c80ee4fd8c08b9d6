import os

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from .machine import require
from .waiting import eventually

QUIET = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking"
    " disable-component-update disable-sync no-proxy-server disable-dev-shm-usage"
)


class Browser:
    """Headless Chromium. It ends with the machine."""

    def __init__(self, machine, url, size=(1440, 1000)):
        options = webdriver.ChromeOptions()
        options.binary_location = str(require("chromium"))
        flags = [*QUIET.split(), f"user-data-dir={machine.folder}/chromium"]
        for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(f"--{flag}")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(
            service=Service(str(require("chromedriver"))), options=options
        )
        self.resize(*size)
        self.driver.get(url)

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def prefer(self, scheme):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})

    def each(self, selector, expression):
        """The expression's value for each visible element, `e`, at one instant."""
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            f".filter(e => e.checkVisibility()).map(e => {expression})",
            selector,
        )

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def click(self, selector):
        eventually(lambda: self.each(selector, "e.click()") == [None])

    def complaints(self):
        """What the console has gained: script errors, failed requests, policy violations."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
