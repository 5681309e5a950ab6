import shutil

from playwright.sync_api import expect

from engine.numerals import added
from engine.numerals.files import read_digits
from engine.store import Workspace
from tests.browser.driving import settle
from tests.numerals.digits import digit_set, write_folders


def open_atlas(page):
    page.goto("/atlas")
    expect(page.locator("[data-leaf]")).to_have_count(21)
    settle(page)


def leaf(page, name):
    return page.locator("[data-leaf]").filter(has=page.get_by_text(name, exact=True))


def test_a_cell_and_a_branch_explain_themselves_and_the_views_follow_the_controls(page):
    open_atlas(page)
    expect(page.locator(".line").first).to_have_css("fill", "none")
    chinese, japanese = (leaf(page, name).get_attribute("data-leaf") for name in ("Chinese", "Japanese"))
    page.locator(f'[data-cell="{chinese} {japanese}"]').click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("Chinese · Japanese")
    expect(dialog).to_contain_text("over 9 digits. The most alike digit is")
    expect(dialog.locator(".glyphs i")).to_have_count(19)
    page.keyboard.press("Escape")
    page.locator('.node[data-clade="3"] circle').click()
    expect(dialog).to_contain_text("grown from resampled images")
    page.keyboard.press("Escape")

    page.get_by_role("radio", name="Sources").click()
    expect(page.locator("[data-leaf]")).to_have_count(27)
    with page.expect_download() as download:
        page.get_by_role("button", name="Newick").click()
    assert "english-mnist" in download.value.path().read_text("utf-8")
    for view, text in {
        "Map": "a line joins each to its nearest",
        "Two methods": "The two trees share",
        "Families": "shuffles of the families",
        "Sampling": "All cells",
    }.items():
        page.get_by_role("tab", name=view).click()
        expect(page.get_by_text(text)).to_be_visible()


def test_a_script_is_uploaded_kept_and_removed(page, tmp_path):
    name = "<b>**O'Brien**"
    zipped = shutil.make_archive(
        tmp_path / "digits", "zip", write_folders(tmp_path / "set", digit_set(range(9)))
    )
    open_atlas(page)
    page.get_by_role("tab", name="Add a script").click()
    page.get_by_label("Name of the script").fill(name)
    page.get_by_role("radio", name="Upload files").click()
    page.locator("input[type=file]").set_input_files(zipped)
    page.get_by_role("button", name="Add to the atlas").click()
    expect(page.get_by_text(f"{name} is nearest to English")).to_be_visible()
    expect(page.get_by_text("is missing 9")).to_be_visible()
    expect(leaf(page, name)).to_be_visible()

    page.get_by_role("button", name="Keep").click()
    expect(page.get_by_text("18 images, kept.")).to_be_visible()
    page.reload()
    expect(leaf(page, name)).to_be_visible()
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("[data-leaf]")).to_have_count(21)


def test_a_double_click_removes_one_script(page, server, tmp_path):
    workspace, digits = Workspace(server.home), read_digits([write_folders(tmp_path, digit_set(range(3)))])
    for name in ("First", "Second"):
        added.keep(added.add(name, digits), workspace)
    page.goto("/atlas")
    settle(page)
    page.get_by_role("button", name="Remove").first.click()
    expect(page.get_by_role("button", name="Remove")).to_have_count(1)
    # The second half of a slow double click, on the button that has moved under the pointer.
    page.get_by_role("button", name="Remove").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("tab", name="Map").click()
    expect(page.get_by_text("a line joins each to its nearest")).to_be_visible()
    assert [script.source.id for script in added.kept(workspace)] == ["Second"]
    added.remove("Second", workspace)


def test_a_script_is_drawn(page):
    open_atlas(page)
    page.get_by_role("tab", name="Add a script").click()
    page.get_by_role("radio", name="1", exact=True).click()
    for bars in (1, 2, 3):
        expect(page.get_by_text(f"Draw the script's {bars}")).to_be_visible()
        settle(page)
        box = page.get_by_role("img", name="Drawing pad").bounding_box()
        for bar in range(bars):
            page.mouse.move(box["x"] + 110, box["y"] + 90 + 55 * bar)
            page.mouse.down()
            page.mouse.move(box["x"] + 290, box["y"] + 85 + 55 * bar)
            page.mouse.up()
        page.get_by_role("button", name=f"Save this {bars}").click()
    expect(page.get_by_text("Draw the script's 4")).to_be_visible()
    page.get_by_role("button", name="Add to the atlas").click()
    landing = page.get_by_text("My script is nearest to")
    expect(landing).to_contain_text("Chinese")
    expect(landing).to_contain_text("Japanese")
