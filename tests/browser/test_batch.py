import csv
import io

from playwright.sync_api import expect

from engine.store import Workspace
from engine.writers import history
from engine.writers.gallery import Gallery
from tests.browser.driving import choose, open_page, settle, tick_first_row, upload, verdict
from tests.drawn import word, words, zipped


def test_a_zip_is_answered_exported_reopened_and_erased(page, server):
    workspace = Workspace(server.home)
    gallery = Gallery.open("batch", workspace)
    gallery.enrol("=<b>**a**", words(0))
    gallery.enrol("Grace", words(1))
    scans = zipped({"batch-1.png": word(0, 9).data, "batch-2.png": b"", "batch-3.png": word(1, 9).data})

    page.goto("/batch")
    settle(page)
    choose(page, "Gallery", "batch")
    settle(page)
    upload(page, {"name": "scans.zip", "mimeType": "application/zip", "buffer": scans})
    page.get_by_role("button", name="Identify all").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV of 3 rows").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert [row["writer"] for row in rows] == ["'=<b>**a**", "", "Grace"]
    assert rows[1]["error"] == "scans.zip/batch-2.png: the file is empty"

    gallery.enrol("Later", words(2))
    open_page(page, "History")
    open_page(page, "Batch")
    expect(page.get_by_text("has changed since these answers were given")).to_be_visible()
    expect(page.get_by_role("button", name="CSV of 3 rows")).to_be_visible()

    open_page(page, "History")
    page.get_by_placeholder("File or writer").fill("batch-1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Showing 1 of")).to_be_visible()
    tick_first_row(page)
    expect(verdict(page)).to_have_count(1)
    page.get_by_text("Show today's answer").click()
    expect(page.get_by_text("Closest enrolled words of =<b>**a**")).to_be_visible()
    page.get_by_role("button", name="Erase ticked").click()
    expect(page.get_by_text("Showing 0 of")).to_be_visible()
    assert [past.file for past in history.latest(workspace, "batch")[0]] == ["scans.zip/batch-3.png"]

    open_page(page, "Batch")
    expect(page.get_by_role("button", name="CSV of 2 rows")).to_be_visible()
    expect(page.get_by_role("button", name="scans.zip")).to_have_count(0)
    gallery.delete()
