"""Starting the dashboard as a user does, and working it in a browser."""

import math
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
from playwright.sync_api import expect, sync_playwright

PATIENCE = 60_000
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",  # Chromium would emulate one, at several times the cost.
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]


@dataclass(frozen=True)
class Dashboard:
    url: str
    """As it is printed: the owner's holds the token."""
    home: Path
    pid: int


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@contextmanager
def running_chromium(path):
    expect.set_options(timeout=PATIENCE)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=FLAGS) as browser,
    ):
        yield browser


@contextmanager
def running_dashboard(folder, *options, environment=None):
    """`inktrace`, started from `folder`, with its workspace in `folder / "home"` and no data sets."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("INKTRACE_")}
    with subprocess.Popen(
        [sys.executable, "-m", "engine", "--port", "0", "--no-browser", *options],
        cwd=folder,
        env=inherited | {"INKTRACE_HOME": str(folder / "home")} | (environment or {}),
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            yield Dashboard(url, folder / "home", process.pid)
        finally:
            process.terminate()


@contextmanager
def visit(browser, url, width=1360, height=900, theme="light"):
    """A tab that shares no cookies or storage with any other, and has been let in if `url` holds a token."""
    address, url = url, url.partition("/?")[0]
    size = {"width": width, "height": height}
    with browser.new_context(
        base_url=url, viewport=size, color_scheme=theme, reduced_motion="reduce"
    ) as context:
        context.set_default_timeout(PATIENCE)
        if address != url:
            context.request.get(address, max_redirects=0)
        tab, asked = context.new_page(), []
        tab.on("request", lambda request: asked.append(request.url))
        yield tab
        assert tab.get_by_test_id("stException").count() == 0
        assert [each for each in asked if each.startswith("http") and not each.startswith(url)] == []


def settle(page):
    """Wait until the page has been drawn, and nothing is running."""
    expect(page.locator("h1")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def open_page(page, title):
    """Follow the menu, which keeps the session, as `goto` does not."""
    page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
    expect(page).to_have_title(f"{title} · Inktrace")
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def upload(page, *files, into=0):
    """Give files to one of the page's uploaders, and wait until the server has them."""
    with page.expect_response(
        lambda response: "/upload_file/" in response.url and response.request.method == "PUT"
    ):
        page.locator("input[type=file]").nth(into).set_input_files(files)
    expect(page.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)


def enrol(page, name, *files):
    """On the Writers page."""
    upload(page, *files)
    page.get_by_role("textbox", name="Writer", exact=True).fill(name)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Enrol", exact=True).click()


def tick_first_row(page):
    """The table is a canvas, so its box is clicked by position."""
    settle(page)
    table = page.get_by_test_id("stDataFrame").filter(visible=True)
    expect(table.locator("[role=gridcell]").first).to_be_attached()
    table.hover(position={"x": 16, "y": 52})
    table.click(position={"x": 16, "y": 52}, delay=100)


def scribble(page, seed=0):
    """A row of loops on the drawing pad."""
    box = page.get_by_role("img", name="Drawing pad").bounding_box()
    points = [(50 + 7 * step + 20 * math.cos(step), 90 + (30 + seed) * math.sin(step)) for step in range(24)]
    page.mouse.move(box["x"] + points[0][0], box["y"] + points[0][1])
    page.mouse.down()
    for x, y in points:
        page.mouse.move(box["x"] + x, box["y"] + y)
    page.mouse.up()


def verdict(page):
    """The name or phrase in the verdict's banner."""
    return page.locator(".verdict h2")


def png(name, grey):
    """A drawn picture, as `set_input_files` takes it."""
    return {"name": name, "mimeType": "image/png", "buffer": cv2.imencode(".png", grey)[1].tobytes()}
