import re

import pytest
from playwright.sync_api import expect

from engine.store import Workspace
from engine.training.runs import Order, all_runs, new_run
from engine.writers.gallery import Gallery
from tests.browser.driving import running_dashboard, settle, visit
from tests.data import publishers

# Two clicks on one element, as the server gets them over a slow connection.
TWICE = """async (button, pause) => {
    button.click();
    await new Promise(done => setTimeout(done, pause));
    button.click();
}"""


@pytest.fixture
def train_page(chromium, tmp_path):
    hands = publishers.folder_per_writer(tmp_path / "hands", writers=("a", "b"))
    Gallery.open("few", Workspace(tmp_path / "home")).enrol_folders(hands)
    for _ in range(4):
        new_run(Order("gallery", "few"))
    with running_dashboard(tmp_path) as dashboard, visit(chromium, dashboard.url) as page:
        page.goto("/train")
        yield page
    for run in all_runs():
        run.stop()


def test_a_double_click_deletes_one_run_and_starts_one(train_page):
    page = train_page
    for pause, left in [(30, [3, 2, 1]), (1000, [2, 1])]:
        page.get_by_role("button", name="Delete").first.click()
        page.get_by_role("button", name="Delete this run").evaluate(TWICE, pause)
        expect(page.get_by_role("combobox", name="Run")).to_have_value(re.compile(f"Run {left[0]}:"))
        settle(page)
        assert [run.number for run in all_runs()] == left
        expect(page.get_by_role("button", name="Delete this run")).to_be_hidden()

    page.get_by_role("button", name="Start training").evaluate(TWICE, 1000)
    expect(page.get_by_text("Running", exact=True)).to_be_visible()
    page.get_by_role("main").get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Running", exact=True)).to_be_hidden()
    assert [run.number for run in all_runs()] == [3, 2, 1]
