import json

import cv2
import pytest
from typer.testing import CliRunner

from engine.cli import app
from engine.data.synthetic import draw_page
from engine.errors import InktraceError
from engine.writers.comparison import compare


@pytest.fixture(autouse=True)
def scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, (name, hand) in enumerate(
        {"known/1": 0, "known/2": 0, "asked/same": 0, "asked/other": 1}.items()
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(f"{name}.png", draw_page(hand, seed, lines=2, words_per_line=4))


def run(*arguments, status=0):
    result = CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == status
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_compare_weighs_a_folder_against_a_file_as_the_library_does(tmp_path):
    [same] = run("compare", "known", "asked/same.png", "--report", "case.pdf")
    [other] = run("compare", "known", "asked/other.png")
    assert other["log10_lr"] < 0 < same["log10_lr"]
    library = compare(["known/1.png", "known/2.png"], "asked/same.png")
    assert (same["log10_lr"], same["statement"]) == (pytest.approx(library.log10_lr), library.statement)
    assert (tmp_path / "case.pdf").read_bytes().startswith(b"%PDF")


def test_compare_names_a_file_that_it_cannot_use(tmp_path):
    (tmp_path / "known/3.png").write_bytes(b"")
    with pytest.raises(InktraceError, match=r"3\.png"):
        run("compare", "known", "asked/same.png")


def test_group_goes_on_past_a_bad_file_and_writes_a_table(tmp_path):
    (tmp_path / "asked/broken.png").write_bytes(b"no picture")
    *pages, broken = run("group", "known", "asked", "--csv", "groups.csv", status=1)
    groups = {page["file"]: page["group"] for page in pages}
    assert groups == {"known/1.png": 1, "known/2.png": 1, "asked/same.png": 1, "asked/other.png": 2}
    assert broken.keys() == {"file", "error"}
    assert "asked/other.png,1,2," in (table := (tmp_path / "groups.csv").read_text())
    assert "asked/broken.png,,,," in table


def test_report_identifies_and_writes_a_pdf(tmp_path):
    run("enrol", "known/1.png", "known/2.png", "--writer", "A")
    [record] = run("report", "asked/other.png", "--out", "who.pdf")
    assert record["verdict"] != "match"
    assert (tmp_path / "who.pdf").read_bytes().startswith(b"%PDF")
