import io
import re

import pypdfium2
from PIL import Image
from playwright.sync_api import expect

from engine.data.synthetic import draw_lines, draw_page, draw_word
from tests.browser.driving import choose, png, scribble, settle, upload, verdict


def open_demo(page):
    page.goto("/")
    settle(page)
    choose(page, "Gallery", "Demo: synthetic hands")
    expect(page.get_by_role("button", name="Two hands")).to_be_visible()


def drag(page, element, start, end):
    """From one point of an element to another, each as fractions of its width and height."""
    element.evaluate("element => element.scrollIntoView({block: 'center'})")
    element.hover()
    box = element.bounding_box()
    for (x, y), press in [(start, page.mouse.down), (end, page.mouse.up)]:
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        press()


def test_a_second_hand_stands_out_and_can_be_selected_clicked_out_or_cropped(page):
    open_demo(page)
    page.get_by_role("button", name="Two hands").click()
    expect(page.locator(".legend")).to_contain_text("Synthetic hand F")
    expect(page.locator(".legend")).to_contain_text("Synthetic hand B")
    expect(page.get_by_alt_text("Support for the writer")).to_have_count(6)
    expect(page.get_by_alt_text("An enrolled word")).to_have_count(6)

    page.locator(".word").first.click()
    expect(page.get_by_text("1 of 25 words left out")).to_be_visible()
    settle(page)

    page.get_by_role("button", name="Select a region").click()
    drag(page, page.locator(".sheet svg"), (0.01, 0.73), (0.99, 0.99))
    expect(page.get_by_text("20 of 25 words left out")).to_be_visible()
    expect(verdict(page)).to_have_text("Synthetic hand B")

    with page.expect_download() as report:
        page.get_by_role("button", name="Download the report").click()
    assert report.value.path().read_bytes().startswith(b"%PDF")

    page.get_by_role("button", name="Crop").click()
    drag(page, page.locator(".sheet svg"), (0.01, 0.01), (0.99, 0.42))
    expect(page.locator(".word")).to_have_count(10)
    expect(verdict(page)).to_have_text("Synthetic hand F")

    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".word")).to_have_count(25)


def test_each_page_of_a_pdf_gets_its_own_answer_and_a_bad_file_a_message(page):
    first, second = (Image.fromarray(draw_lines(hands, 7)) for hands in ([0, 0, 0], [3, 3, 3, 3, 3, 1, 1]))
    file = io.BytesIO()
    first.save(file, "PDF", resolution=300, save_all=True, append_images=[second])
    open_demo(page)
    upload(page, {"name": "bundle.pdf", "mimeType": "application/pdf", "buffer": file.getvalue()})
    expect(verdict(page)).to_have_text("Synthetic hand A")
    expect(page.locator(".st-key-pages tbody tr")).to_contain_text(["Synthetic hand A", "Synthetic hand D"])
    page.get_by_role("button", name="Page 2").click()
    expect(verdict(page)).to_have_text("Synthetic hand D")
    settle(page)

    page.get_by_role("button", name="Select a region").click()
    drag(page, page.locator(".sheet svg"), (0.01, 0.7), (0.99, 0.99))
    expect(verdict(page)).to_have_text("Synthetic hand B")
    expect(page.locator(".st-key-pages tbody tr").last).to_contain_text("as markedMatchSynthetic hand B")
    with page.expect_download() as report:
        page.get_by_role("button", name="Download the report").click()
    text = "".join(
        leaf.get_textpage().get_text_range() for leaf in pypdfium2.PdfDocument(report.value.path())
    )
    assert set(re.findall(r"Match: \W?Synthetic hand (\w)", text)) == {"A", "B"}

    upload(page, {"name": "**cut**.png", "mimeType": "image/png", "buffer": b"not a picture"})
    expect(page.get_by_role("alert")).to_contain_text("**cut**.png: not a picture")
    expect(verdict(page)).to_have_count(0)


def test_a_visitor_joins_the_demo_with_five_words_and_is_known_by_a_sixth(page):
    page.goto("/own_hand")
    settle(page)
    # With no wait for the server between the words, and a double click on each.
    for word in range(2):
        scribble(page, word)
        page.get_by_role("button", name="Next word").dblclick()
    expect(page.get_by_text("Word 3 of 5")).to_be_visible()
    settle(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_role("button", name="Erase my writing").click()
    expect(page.get_by_text("Word 1 of 5")).to_be_visible()

    page.get_by_role("radio", name="Upload").click()
    expect(page.get_by_text("on plain paper")).to_be_visible()
    upload(page, png("five.jpg", draw_page(8, 0, lines=1)))
    expect(page.get_by_text("Now a sixth")).to_be_visible()
    settle(page)
    upload(page, png("sixth.png", draw_word(8, "yesterday", 0)))
    expect(verdict(page)).to_have_text("You")

    page.get_by_role("button", name="Erase my writing").click()
    expect(page.get_by_text("Word 1 of 5")).to_be_visible()
    expect(verdict(page)).to_have_count(0)


def test_the_pad_and_the_camera_both_reach_the_engine(page):
    open_demo(page)
    page.get_by_role("radio", name="Draw").click()
    scribble(page)
    page.get_by_role("button", name="Identify", exact=True).click()
    expect(page.get_by_text("drawing.png")).to_be_visible()
    expect(page.locator(".verdict:not(.match)")).to_be_visible()

    # The fake camera films a test card, which may be refused as blank, and must never be given a name.
    page.get_by_role("radio", name="Photo").click()
    page.wait_for_function("document.querySelector('video')?.currentTime > 0")
    page.get_by_role("button", name="Take Photo").click()
    expect(page.get_by_test_id("stMain")).to_contain_text("camera-input")
    expect(page.locator(".verdict.match")).to_have_count(0)
