"""Headless Chromium, for tests marked `services`. Import the fixture `browser` to use it."""

import contextlib
import json
import os

import pytest

from tests.services import program

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1280,900",
)


@contextlib.contextmanager
def chromium(profile):
    """A Selenium driver whose browser keeps its files in the empty folder `profile`."""
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in (*_FLAGS, f"--user-data-dir={profile}"):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # It does not start as root otherwise.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with pytest.MonkeyPatch.context() as patch:
        # Given a driver, Selenium does not start its manager. Should it, that stays offline.
        patch.setenv("SE_OFFLINE", "true")
        patch.setenv("SE_AVOID_STATS", "true")
        service = webdriver.ChromeService(program("chromedriver"))
        with webdriver.Chrome(options, service) as driver:
            yield driver


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as driver:
        yield driver


def visit(driver, path):
    """Open a file. Returns the other addresses that it asked for, and the console's messages."""
    driver.get("about:blank")
    for log in ("performance", "browser"):
        driver.get_log(log)
    driver.get(path.as_uri())
    events = [json.loads(entry["message"])["message"] for entry in driver.get_log("performance")]
    asked = [
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent"
    ]
    assert path.as_uri() in asked, "the log of requests does not work"
    others = [url for url in asked if url != path.as_uri() and not url.startswith("data:")]
    return others, [entry["message"] for entry in driver.get_log("browser")]
