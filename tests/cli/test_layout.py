import json
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from lxml import etree
from PIL import ExifTags, Image
from typer.testing import CliRunner

from engine.cli import app
from engine.data.synthetic import draw_page
from engine.ink.read import load
from engine.writers.pages import find_page
from tests.ink import scenes

FORM = scenes.under_a_heading(draw_page(0, 1, lines=3, words_per_line=4))


@pytest.fixture(autouse=True)
def scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("form.png", FORM)


def run(*arguments, status=0):
    result = CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == status
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_each_page_gets_its_lines_a_blank_one_is_no_failure_and_a_bad_file_stops_nothing():
    cv2.imwrite("blank.png", np.full((900, 700), 250, np.uint8))
    Path("bad.png").write_bytes(b"no picture")
    bad, blank, form = run("layout", "bad.png", "blank.png", "form.png", status=1)
    assert "bad.png" in bad["error"]
    assert blank["lines"] == []
    assert [line["kind"] for line in form["lines"]] == ["print"] * 3 + ["hand"] * 3


def test_points_are_those_of_the_picture_as_a_viewer_shows_it():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(FORM)).save("phone.jpg", exif=exif, quality=95)
    plain, phone = run("layout", "form.png", "phone.jpg")
    assert (phone["height"], phone["width"]) == FORM.shape
    for one, other in zip(plain["lines"], phone["lines"], strict=True):
        assert np.mean(one["baseline"], axis=0)[1] == pytest.approx(
            np.mean(other["baseline"], axis=0)[1], abs=5
        )


@pytest.mark.parametrize("format", ["alto", "page"])
def test_the_lines_of_a_file_beside_the_picture_are_the_ones_used(format):
    before = find_page(load("form.png"), 1).writing
    run("layout", "form.png", "--out", ".", "--format", format)
    tree = etree.parse("form.xml")
    *_, last = tree.iter("{*}TextLine")
    last.getparent().remove(last)
    tree.write("form.xml")
    after = find_page(load("form.png"), 1).writing
    assert len(after.words) == pytest.approx(sum(word.line < 5 for word in before.words), abs=1)
    assert {word.line for word in after.words} == {3, 4}
    [refused] = run("layout", "form.png", "--out", ".", status=1)
    assert "being read" in refused["error"]


def test_a_faulty_file_beside_the_picture_is_named_with_its_fault():
    Path("form.xml").write_text("<alto><Layout>")
    [row] = run("layout", "form.png", status=1)
    assert "form.xml" in row["error"]
    assert "not well-formed" in row["error"]


def test_files_stay_in_the_folder_and_replace_no_transcription():
    with zipfile.ZipFile("scans.zip", "w") as archive:
        archive.write("form.png", "box/form.png")
    [first] = run("layout", "scans.zip", "--out", "out")
    assert run("layout", "scans.zip", "--out", "out") == [first]
    written = Path(first["out"])
    assert written.is_relative_to("out")
    written.write_text(written.read_text().replace('CONTENT=""', 'CONTENT="Dear"', 1))
    run("layout", "scans.zip", "--out", "out", status=1)
    assert "Dear" in written.read_text()


def test_the_picture_shows_the_handwriting_in_colour_and_the_print_pale():
    [row] = run("layout", "form.png", "--out", ".", "--format", "png")
    blue, _, red = cv2.split(cv2.imread(row["out"]).astype(int))
    inked, heading = (blue - red > 60) & (FORM < 128), len(scenes.typeset(10))
    assert inked[heading:].sum() > 0.7 * (FORM[heading:] < 128).sum()
    assert not inked[:heading].any()
