"""The page as it was read, and putting its lines in or taking them out."""

import re

from playwright.sync_api import expect

from engine.data.synthetic import draw_page
from tests.browser.driving import enrol, open_page, png, running_dashboard, settle, upload, verdict, visit
from tests.ink import scenes

FORM = png("form.png", scenes.under_a_heading(draw_page(0, 1, lines=3, words_per_line=4)))


def line(page, number):
    return page.get_by_role("checkbox", name=re.compile(rf"^Line {number}:"))


def test_print_is_left_out_until_it_is_put_in_and_a_line_can_be_taken_out(page):
    page.goto("/")
    settle(page)
    upload(page, FORM)
    expect(verdict(page)).to_have_text("Synthetic hand A")
    expect(page.locator(".legend")).to_contain_text("Print, left out · 3 lines")
    settle(page)

    line(page, 2).click()
    expect(page.locator(".legend")).to_contain_text("Print, left out · 2 lines")
    settle(page)
    line(page, 2).click()
    expect(page.locator(".legend")).to_contain_text("Print, left out · 3 lines")
    settle(page)
    line(page, 4).click()
    expect(page.get_by_text("4 of 12 words left out")).to_be_visible()
    settle(page)

    upload(page, png("blank-form.png", scenes.typeset(1400)))
    expect(page.get_by_role("alert")).to_contain_text("the page has only print")
    settle(page)
    line(page, 1).click()
    expect(verdict(page)).to_be_visible()


def test_a_line_can_be_taken_out_of_an_enrolled_sample(chromium, tmp_path):
    with running_dashboard(tmp_path) as dashboard, visit(chromium, dashboard.url) as page:
        page.goto("/")
        settle(page)
        open_page(page, "Writers")
        enrol(page, "Ada", FORM)
        expect(page.get_by_text("12 words from 1 sample", exact=True)).to_be_visible()
        settle(page)
        page.get_by_role("button", name="form.png").last.click()
        line(page, 6).click()
        page.get_by_role("button", name="Use these 8 words").click()
        expect(page.get_by_text("8 words from 1 sample", exact=True)).to_be_visible()
