import numpy as np
import pypdfium2
from playwright.sync_api import expect

from engine.data.synthetic import draw_page
from engine.store import Workspace
from engine.writers.gallery import Gallery
from tests.browser.driving import open_page, png, settle


def written(name, hand, seed):
    return png(name, draw_page(hand, seed, lines=2, words_per_line=4))


def test_two_sides_are_compared_a_word_is_left_out_and_the_report_says_so(page):
    page.goto("/compare")
    settle(page)
    blank = png("back.png", np.full((400, 400), 250, np.uint8))
    uploads = page.locator("input[type=file]")
    expect(uploads).to_have_count(2)
    uploads.nth(0).set_input_files([written("first.png", 1, 0), written("second.png", 1, 1), blank])
    expect(page.get_by_text("Left out, with no handwriting: back.png")).to_be_visible()
    expect(page.get_by_text("Using 16 words from 2 pages.")).to_be_visible()
    uploads.nth(1).set_input_files(written("**asked**.png", 1, 2))
    expect(page.get_by_text("if one person wrote the two sides as if two")).to_be_visible()
    settle(page)

    page.locator("rect.word").last.click()
    expect(page.get_by_text("Using 7 words from 1 page.")).to_be_visible()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    text = "".join(
        leaf.get_textpage().get_text_range() for leaf in pypdfium2.PdfDocument(download.value.path())
    )
    assert "**asked**.png" in text
    assert "1 left out" in text


def test_pages_are_grouped_and_one_click_enrols_a_group(page, server):
    page.goto("/group")
    settle(page)
    scans = [written(f"<b>{seed}.png", hand, seed) for seed, hand in enumerate([0, 1, 0, 0, 1])]
    broken = {"name": "broken.png", "mimeType": "image/png", "buffer": b"no picture"}
    page.locator("input[type=file]").set_input_files([*scans, broken])
    expect(page.get_by_role("button", name="Group the pages")).to_be_enabled()
    page.wait_for_load_state("networkidle")
    settle(page)
    page.get_by_role("button", name="Group the pages").click()
    expect(page.get_by_text("2 hands in 5 pages")).to_be_visible()
    expect(page.get_by_text("1 left out")).to_be_visible()
    expect(page.get_by_text("<b>0.png; <b>2.png; <b>3.png")).to_be_visible()
    expect(page.locator(".st-key-tree image")).to_have_count(5)
    expect(page.locator(".st-key-map .point")).to_have_count(5)

    names = page.get_by_role("textbox", name="Name")
    names.nth(1).fill("Clerk")
    names.nth(1).press("Enter")
    settle(page)
    cut = page.get_by_role("slider")
    cut.press("ArrowLeft")
    expect(cut).to_have_attribute("aria-valuetext", "Fewer")
    settle(page)
    open_page(page, "History")
    open_page(page, "Group")
    expect(cut).to_have_attribute("aria-valuetext", "Fewer")
    cut.press("ArrowRight")
    expect(names.nth(1)).to_have_value("Clerk")
    settle(page)

    page.locator(".st-key-group-1").get_by_role("button", name="Enrol").dblclick()
    expect(page.get_by_text("Enrolled as Hand 1")).to_be_visible()
    gallery = Gallery(page_gallery(page), Workspace(server.home))
    assert len(gallery.samples("Hand 1")) == 3

    page.get_by_role("button", name="Try synthetic hands").click()
    expect(page.get_by_text("in 10 pages")).to_be_visible()
    expect(names.nth(1)).to_have_value("")
    gallery.remove("Hand 1")


def page_gallery(page):
    chosen = page.get_by_role("combobox", name="Gallery").input_value()
    return "default" if chosen == "My gallery" else chosen
