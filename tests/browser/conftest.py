"""Real dashboards on loopback, and a real Chromium to visit them."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import PATIENCE, running_dashboard, visit


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        quiet = [
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        camera = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
        browser = playwright.chromium.launch(executable_path=path, args=quiet + camera)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    """The owner's dashboard, shared by all tests: `.url`, and its workspace's folder `.home`."""
    with running_dashboard(tmp_path_factory.mktemp("dashboard")) as dashboard:
        yield dashboard


@pytest.fixture
def page(chromium, server):
    """A fresh tab: `page.goto("/atlas")`. The test fails if it ends on a crash or asked another host."""
    with visit(chromium, server.url) as tab:
        yield tab
