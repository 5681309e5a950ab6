import io
import zipfile

from playwright.sync_api import expect

from engine.data.synthetic import draw_page, draw_word
from engine.store import Workspace
from engine.writers.gallery import Gallery
from engine.writers.history import latest
from tests.browser.driving import choose, enrol, open_page, png, settle, upload, verdict

ODD_NAMES = ["**a**", "../x", "O'Brien", "<b>", "=1+1", ":red[$x$] %{y} `z`", "(a:b)", "李明", "1887"]


def press(page, label):
    page.get_by_role("dialog").get_by_role("button", name=label).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_writers_are_enrolled_recognised_renamed_merged_and_removed(page, server):
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for hand, name in enumerate(["Clerk", "Notary"]):
            archive.writestr(f"letters/{name}/1.png", png("", draw_page(hand, 1, lines=4))["buffer"])
    page.goto("/writers")
    page.get_by_role("button", name="New gallery").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Default")
    page.get_by_role("dialog").get_by_role("button", name="Create").click()
    expect(page.get_by_role("dialog")).to_contain_text("There is a gallery named default already")
    page.get_by_role("dialog").get_by_role("textbox").fill("Parish")
    press(page, "Create")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()

    enrol(page, "Ada", {"name": "letters.zip", "mimeType": "application/zip", "buffer": zipped.getvalue()})
    expect(page.get_by_role("dialog")).to_contain_text("2 folders (Clerk, Notary)")
    press(page, "Enrol each folder as a writer")
    expect(page.get_by_text("Enrolled 2 writers: 40 words")).to_be_visible()
    settle(page)
    enrol(page, "Curate", png("one.png", draw_word(2, "harbour", 0)))
    expect(page.locator(".st-key-scant")).to_contain_text("Curate has 1 word")

    open_page(page, "Identify")
    upload(page, png("new.png", draw_word(1, "lighthouse", 5)))
    expect(verdict(page)).to_have_text("Notary")
    settle(page)
    assert [past.file for past in latest(Workspace(server.home), "Parish")[0]] == ["new.png"]

    open_page(page, "Writers")
    card = page.locator(".st-key-writer-card")
    card.get_by_role("button", name="Rename").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Vicar")
    press(page, "Rename")
    expect(card).to_contain_text("Vicar")
    card.get_by_role("button", name="Merge").click()
    press(page, "Merge")
    expect(card).to_contain_text("21 words from 2 samples")
    page.get_by_role("button", name="Notary").click()
    expect(card).to_contain_text("Notary")
    card.get_by_role("button", name="Remove").click()
    press(page, "Remove")
    writers = Gallery("Parish", Workspace(server.home)).writers()
    assert [(writer.name, writer.words) for writer in writers] == [("Clerk", 21)]


def test_odd_names_stay_text(page, server):
    gallery = Gallery("**odd** <i>", Workspace(server.home))
    for hand, name in enumerate(ODD_NAMES):
        gallery.enrol(name, draw_page(hand, 0, lines=1))
    page.goto("/writers")
    choose(page, "Gallery", gallery.name)
    for name in ODD_NAMES:
        expect(page.locator(".st-key-writers")).to_contain_text(name)

    open_page(page, "Identify")
    for hand in (0, 3, 5):
        upload(page, png(f"_{hand}_.png", draw_page(hand, 0, lines=1)))
        expect(verdict(page)).to_have_text(ODD_NAMES[hand])
        expect(page.locator(".ytick").first).to_have_text(ODD_NAMES[hand])
        expect(page.locator(".legend").first).to_contain_text(ODD_NAMES[hand])
        expect(page.locator(".st-key-evidence")).to_contain_text(f"words of {ODD_NAMES[hand]}")


def test_writers_and_samples_turn_their_pages_apart_when_they_have_as_many(page, server):
    gallery = Gallery.open("Crowded", Workspace(server.home))
    for number in range(13):
        words = [draw_word(number % 12, "page", 10 * number + seed) for seed in range(1 if number else 10)]
        gallery.enrol(f"Hand {number}", words)
    page.goto("/writers")
    choose(page, "Gallery", "Crowded")
    card = page.locator(".st-key-writer-card")
    expect(card.get_by_alt_text("An enrolled word")).to_have_count(9)
    card.get_by_role("button", name="Page 2").click()
    expect(card.get_by_alt_text("An enrolled word")).to_have_count(1)
    expect(page.locator(".st-key-writers").get_by_role("button")).to_have_count(12)
