"""What someone waits for in the dashboard. The browser and the server share the cores."""

import re
import sys
import time
from pathlib import Path
from statistics import median

from engine.ink.read import decode
from tests.bench.figures import Figure
from tests.browser.driving import find_chromium, png, running_chromium, running_dashboard, settle, visit

STOPWATCH = Path(__file__).with_name("stopwatch.js")

# For some pages, the role and name of controls that make the server work.
CONTROLS = {
    "Identify": [("radio", "Draw"), ("radio", "Upload")],
    "Compare": [("radio", "One hand"), ("radio", "Two hands")],
    "Atlas": [
        ("radio", "Sources"),
        ("radio", "Published method"),
        ("radio", "Inktrace's method"),
        *(("tab", name) for name in ("Map", "Two methods", "Families", "Sampling", "Add a script", "Tree")),
    ],
    "Benchmarks": [("radio", "Cost"), ("radio", "Cross-dataset")],
}


def dashboard(inputs):
    if not (path := find_chromium()):
        sys.exit("The browser's part needs Chromium on the PATH.")
    with running_chromium(path) as browser:
        yield _first_screen(browser, inputs.folder / "newcomer")
        writers = len(inputs.gallery.roster)
        with running_dashboard(inputs.folder) as server, visit(browser, server.url) as page:
            page.add_init_script(path=STOPWATCH)
            page.goto("/")
            settle(page)
            yield from _answers(page, inputs, writers)
            yield from _tour(page)


def _first_screen(browser, folder):
    folder.mkdir()
    started = time.perf_counter()
    with running_dashboard(folder) as server, visit(browser, server.url) as page:
        page.goto("/", wait_until="commit")
        page.wait_for_function("document.querySelector('input[type=file]')")
        waited = time.perf_counter() - started
    detail = "From typing the command, with an empty workspace, until a file can be dropped"
    return Figure("The dashboard's first screen", waited, "s", detail, most=4)


def _answers(page, inputs, writers):
    def uploading(name, grey):
        file = png(f"{name}.png", grey)
        return _timed(
            page, lambda: page.locator("input[type=file]").first.set_input_files(file), file["name"]
        )

    first, *warm = (uploading(word.id, decode(word.image)) for word in inputs.asked[:6])
    detail = f"From choosing the file to the verdict with its evidence, among {writers} writers"
    yield Figure("The first answer in the browser", first, "s")
    yield Figure("A warm answer in the browser", median(warm), "s", detail, most=1)
    sheets = {f"page-{number}": inputs.page(number) for number in range(3)}
    new, again = (median(uploading(*sheet) for sheet in sheets.items()) for _ in range(2))
    yield Figure("A full A4 page in the browser", new, "s", "With a writer for each of its words", most=1)
    yield Figure("The same page uploaded again", again, "s", most=1)


def _tour(page):
    """Twice round the pages. The first time, the server and the browser both load code."""
    links = page.get_by_test_id("stSidebarNavLink")
    titles = [text.split("\n")[-1] for text in links.all_inner_texts()]
    for occasion in ("the first time", "again"):
        switches, controls = {}, {}
        for index in [*range(1, len(titles)), 0]:
            title = titles[index]
            switches[title] = _timed(page, links.nth(index).click)
            for role, name in CONTROLS.get(title, ()):
                control = page.get_by_role(role, name=re.compile(f"{name}$"))
                controls[f"{title}: {name}"] = _timed(page, control.first.click)
        yield _slowest(f"The slowest page switch, {occasion}", switches)
        yield _slowest(f"The slowest control, {occasion}", controls)


def _slowest(measure, times):
    names = sorted(times, key=times.get, reverse=True)
    worst = ", ".join(f"{name} {times[name]:.2f} s" for name in names[:3])
    detail = f"The median of {len(times)} is {median(times.values()):.2f} s. Slowest: {worst}"
    return Figure(measure, times[names[0]], "s", detail, most=0.5)


def _timed(page, act, file=None):
    """Seconds by the browser's own clock, which leaves out what it costs to drive the browser."""
    page.evaluate("file => startStopwatch(file)", file)
    act()
    waited = page.evaluate("stopwatch") / 1000
    assert not page.get_by_test_id("stException").count()
    return waited
