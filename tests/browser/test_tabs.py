"""What an open tab keeps, and what it must let go of."""

import pytest
from playwright.sync_api import expect

from engine.data.synthetic import draw_page, draw_word
from engine.store import Workspace
from engine.writers import history
from engine.writers.gallery import Gallery
from tests.browser.driving import choose, open_page, png, settle, tick_first_row, upload, verdict, visit


@pytest.fixture
def gallery(server):
    gallery = Gallery.open("Tabs", Workspace(server.home))
    gallery.enrol("Ada", draw_page(6, 0, lines=1))
    yield gallery
    gallery.delete()


def test_a_tab_keeps_its_gallery_and_files_but_not_what_another_erases(page, gallery):
    secret, other = png("secret.png", draw_word(6, "secret", 1)), png("other.png", draw_word(7, "other", 1))
    page.goto("/compare?gallery=Tabs")
    upload(page, secret, other)
    expect(page.get_by_text("Using 2 words from 2 pages.")).to_be_visible()
    open_page(page, "Identify")
    upload(page, secret)
    expect(verdict(page)).to_be_visible()
    open_page(page, "Compare")
    expect(page.get_by_text("Using 2 words from 2 pages.")).to_be_visible()
    open_page(page, "Identify")
    expect(page.get_by_role("button", name="secret.png")).to_be_visible()

    [past] = history.latest(gallery.workspace, search="secret.png")[0]
    history.delete(gallery.workspace, [past.id])
    expect(page.get_by_text("The answer appears here")).to_be_visible()
    choose(page, "Gallery", "Demo: synthetic hands")
    expect(page.get_by_role("button", name="Two hands")).to_be_visible()
    open_page(page, "Compare")
    expect(page.get_by_text("Using 1 word from 1 page.")).to_be_visible()
    expect(page.get_by_text("secret.png")).to_have_count(0)
    assert history.latest(gallery.workspace, search="secret.png")[0] == []

    open_page(page, "Writers")
    page.reload()
    expect(page.get_by_role("combobox", name="Gallery")).to_have_value("Demo: synthetic hands")


def test_on_a_phone_the_menu_closes_and_each_result_comes_into_view(chromium, server, gallery):
    def open_from_menu(title):
        page.get_by_test_id("stExpandSidebarButton").click()
        open_page(page, title)
        expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")

    with visit(chromium, server.url, width=390, height=700, theme="dark") as page:
        page.goto("/?gallery=Tabs")
        upload(page, png("a word with a long name, as a scanner gives it.png", draw_word(6, "lighthouse", 3)))
        expect(verdict(page)).to_be_in_viewport()
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390

        open_from_menu("History")
        expect(page.get_by_role("columnheader", include_hidden=True)).to_contain_text(
            ["File", "Verdict", "Likeliest writer"]
        )
        tick_first_row(page)
        expect(verdict(page)).to_be_in_viewport()

        open_from_menu("Compare")
        for side in (0, 1):
            settle(page)
            upload(page, png(f"{side}.png", draw_page(6, side, lines=1)), into=side)
        expect(page.locator(".st-key-result h3")).to_be_in_viewport()

        open_from_menu("Atlas")
        for tab in page.get_by_role("tab").all():
            expect(tab).to_be_in_viewport(ratio=0.99)
        page.locator("[data-leaf]").first.click()
        expect(page.locator(".glyphs .digits td").last).to_be_in_viewport(ratio=0.99)
