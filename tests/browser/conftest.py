"""Real dashboards on loopback, and a real Chromium to visit them."""

import os

import pytest

from tests.browser.driving import find_chromium, running_chromium, running_dashboard, visit


@pytest.fixture(scope="session")
def chromium():
    path = find_chromium()
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on the PATH")
    with running_chromium(path) as browser:
        yield browser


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
