import csv

from playwright.sync_api import expect

from engine.data.synthetic import draw_word
from engine.store import Workspace
from engine.writers.gallery import Gallery
from tests.browser.driving import open_page, png, running_dashboard, settle, visit
from tests.data import publishers


def test_the_studies_show_our_figures_beside_the_published_ones_and_download(page):
    page.goto("/ablation")
    expect(page.get_by_test_id("stPlotlyChart").filter(visible=True)).to_have_count(4)
    expect(page.get_by_text("Published (IAM)")).to_have_count(4)
    expect(page.get_by_text("Attention improves on the combined network.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").first.click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert {row["source"] for row in rows} == {"shipped", "published"}

    open_page(page, "Word length")
    expect(page.get_by_text("Letters in the word")).to_be_visible()

    open_page(page, "Benchmarks")
    for section, label in [
        ("Comparison", "Photo test"),
        ("Features", "QuadHinge"),
        ("Cross-dataset", "Trained on"),
        ("Cost", "Milliseconds a word"),
    ]:
        page.get_by_text(section, exact=True).click()
        expect(page.get_by_test_id("stPlotlyChart").get_by_text(label)).to_be_visible()
    page.get_by_text("Heat maps", exact=True).click()
    page.locator("input[type=file]").set_input_files(png("word.png", draw_word(1, "warmth", 0)))
    expect(page.get_by_test_id("stImageCaption")).to_have_text(["Baseline", "Combined", "Attention (b), 64"])


def test_a_run_outlives_its_tab_stops_resumes_and_then_identifies(chromium, tmp_path):
    hands = publishers.folder_per_writer(tmp_path / "hands", writers=("**a**", "<b>"))
    Gallery.open("a few", Workspace(tmp_path / "home")).enrol_folders(hands)
    with running_dashboard(tmp_path, environment={"OMP_NUM_THREADS": "1"}) as dashboard:
        with visit(chromium, dashboard.url) as page:
            page.goto("/train")
            page.get_by_label("Epochs").fill("2")
            page.get_by_label("Epochs").press("Enter")
            settle(page)
            page.get_by_role("button", name="Start training").click()
            expect(page.get_by_text("Running", exact=True)).to_be_visible()
            # At once, because so short a run can be over before another tab has opened.
            page.get_by_role("main").get_by_role("button", name="Stop").click()
            page.get_by_role("button", name="Resume").click()
            expect(page.get_by_text("Running", exact=True)).to_be_visible()
        with visit(chromium, dashboard.url) as page:
            page.goto("/train")
            expect(page.get_by_text("2 of 2 epochs")).to_be_visible()
            expect(page.get_by_text("Finished", exact=True)).to_be_visible()
            expect(page.get_by_text("Training loss")).to_be_visible()

            open_page(page, "Identify")
            page.get_by_role("button", name="Model").click()
            page.get_by_role("combobox", name="Model").click()
            page.get_by_role("option", name="Run 1").click()
            page.locator("input[type=file]").set_input_files(png("word.png", draw_word(4, "unheard", 7)))
            expect(page.get_by_text("Closest: <b>")).to_be_visible()
            expect(page.get_by_text("are outlined")).to_be_visible()
