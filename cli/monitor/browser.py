"""Headless Chromium, and the monitor's page in it."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from selenium.common.exceptions import TimeoutException
from selenium.webdriver import Chrome, ChromeOptions, ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def await_steady_network() -> None:
    """A new test host settles its IPv6 addresses, and Chromium drops all requests when one does."""
    table, tentative = Path("/proc/net/if_inet6"), 0x40
    WebDriverWait[Any](table, 30, 0.05).until(
        lambda _: (
            not table.exists()
            or not any(
                int(line.split()[4], 16) & tentative for line in table.read_text().splitlines()
            )
        )
    )


def start_chromium(profile: Path, width: int = 1440, height: int = 900) -> Chrome:
    """`profile` is a new, empty folder."""
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if browser is None or driver is None:
        raise RuntimeError(
            "the monitor's page is tested in Chromium, and chromium or chromedriver is not in "
            "/usr/bin or /usr/local/bin. On Debian: apt-get install chromium chromium-driver"
        )
    # Given both paths, Selenium has nothing to fetch. This makes sure.
    os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}
    options = ChromeOptions()
    options.binary_location = browser
    # Its sandbox refuses to run as root, which is who runs a test on the test hosts.
    for flag in [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    # Its sockets go in TMPDIR, and a test's may be too long a path for one.
    environment = {**os.environ, "HOME": str(profile), "TMPDIR": "/tmp"}
    await_steady_network()
    chromium = Chrome(options, ChromeService(driver, env=environment))
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    return chromium


class Page:
    """Reads and works the page as its user would. Selectors are CSS."""

    def __init__(self, chromium: Chrome, url: str) -> None:
        self.chromium = chromium
        chromium.get(url)
        self.wait(lambda: self.script("return document.body.dataset.mode"))

    def script(self, text: str, *arguments: Any) -> Any:
        return self.chromium.execute_script(text, *arguments)

    def wait(self, condition: Callable[[], Any]) -> Any:
        try:
            return WebDriverWait(self.chromium, 40, 0.05).until(lambda _: condition())
        except TimeoutException:
            raise AssertionError(f"the page never got there:\n{self.text('body')}") from None

    def find(self, selector: str) -> WebElement:
        return self.chromium.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector: str) -> str:
        return str(self.script("return document.querySelector(arguments[0]).innerText", selector))

    def wait_for_text(self, selector: str, part: str) -> None:
        self.wait(lambda: part in self.text(selector))

    def rows(self, selector: str) -> list[list[str]]:
        """The texts in each row of a list or a table."""
        return list(
            self.script(
                """return [...document.querySelectorAll(arguments[0] + ' .row')].map(
                    (row) => [...row.querySelectorAll('span')].map((cell) => cell.textContent))""",
                selector,
            )
        )

    def choose(self, selector: str, value: str) -> None:
        Select(self.find(selector)).select_by_value(value)

    def seconds(self) -> float:
        return float(self.text("#time").split()[0])

    def slide_to(self, seconds: float) -> None:
        self.script(
            """const slider = document.getElementById('slider');
            slider.value = arguments[0] * 1e9;
            for (const type of ['input', 'change']) slider.dispatchEvent(new Event(type));""",
            seconds,
        )

    def pixels(self, class_name: str) -> list[list[float]]:
        """Where the map has the colour that the legend gives a class, from its middle."""
        return list(
            self.script(
                """const chip = [...document.querySelectorAll('#legend button')].find(
                    (each) => each.children[1].textContent === arguments[0]);
                if (!chip) return [];
                const colour = chip.firstChild.style.color.match(/\\d+/g).map(Number);
                const {width, height} = document.getElementById('map');
                const pen = new OffscreenCanvas(width, height).getContext('2d');
                pen.drawImage(document.getElementById('map'), 0, 0);
                const {data} = pen.getImageData(0, 0, width, height);
                const found = [];
                for (let i = 0; i < width * height && found.length < 5000; ++i) {
                  if (colour.every((part, k) => Math.abs(data[4 * i + k] - part) < 4)) {
                    found.push([i % width - width / 2, Math.floor(i / width) - height / 2]);
                  }
                }
                return found;""",
                class_name,
            )
        )
