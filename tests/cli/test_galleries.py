import copy
import csv
import json
import subprocess
import sys
from importlib.metadata import version

import pytest

from engine.cli import main
from engine.ink.read import Document
from engine.scoring.model import default_model
from engine.store import Workspace
from engine.writers.gallery import Gallery
from tests.drawn import AWKWARD_NAMES, saved, word, words
from tests.store.formats.freeze import HELD, thaw


@pytest.fixture
def inktrace(monkeypatch, capsys, tmp_path):
    """Run a command in a scratch folder: its status, its output (parsed, with --json) and its errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["inktrace", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        out, errors = capsys.readouterr()
        return (
            stop.value.code,
            list(map(json.loads, out.splitlines())) if "--json" in arguments else out,
            errors,
        )

    return run


@pytest.fixture
def enrolled(inktrace, tmp_path):
    for hand, name in enumerate(["Ada", "=1+1"]):
        saved(tmp_path / "known" / name, words(hand))
    status, lines, _ = inktrace("enrol", "known", "--json")
    assert (status, [line["added"] for line in lines]) == (0, [4, 4])


def shown(inktrace, *options):
    return {line["writer"]: line["samples"] for line in inktrace("gallery", "show", "--json", *options)[1]}


def test_a_folder_is_answered_line_by_line_and_a_bad_file_sets_the_status(inktrace, enrolled, tmp_path):
    saved(tmp_path / "asked", [word(0, 9), Document("0-bad.png", b""), word(1, 9)])
    status, (ada, bad, other), _ = inktrace("identify", "./asked", "--json", "--csv", "out.csv")
    assert status == 1
    assert (ada["file"], ada["page"], ada["ranking"][0]["writer"]) == ("./asked/0-9.png", 1, "Ada")
    assert ada["verdict"] in ("match", "inconclusive", "none") and 0 < ada["ranking"][0]["probability"] <= 1
    assert bad == {"file": "./asked/0-bad.png", "error": "./asked/0-bad.png: the file is empty"}
    assert other["ranking"][0]["writer"] == "=1+1"
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["writer"] for row in csv.DictReader(file)] == ["Ada", "", "'=1+1"]


def test_one_word_gets_a_ranking_for_people_and_a_place_in_history(inktrace, enrolled):
    status, out, _ = inktrace("identify", "known/Ada/0-1.png")
    assert status == 0 and out.index("Ada") < out.index("=1+1") < out.index("nobody enrolled")
    [line] = inktrace("history", "show", "--json")[1]
    assert line["file"] == "known/Ada/0-1.png"
    assert inktrace("history", "delete", line["id"], "--json")[1] == [{"deleted": 1}]


def test_a_gallery_is_edited_exported_and_imported(inktrace, enrolled):
    inktrace("gallery", "export", "all.zip")
    inktrace("gallery", "import", "all.zip", "--gallery", "copy")
    inktrace("gallery", "rename", "Ada", "Augusta")
    inktrace("gallery", "merge", "=1+1", "Augusta")
    inktrace("gallery", "remove-samples", inktrace("gallery", "samples", "Augusta", "--json")[1][0]["id"])
    inktrace("gallery", "remove", "Ada", "--gallery", "copy")
    assert (shown(inktrace), shown(inktrace, "--gallery", "copy")) == ({"Augusta": 7}, {"=1+1": 4})
    inktrace("gallery", "delete", "copy")
    assert inktrace("gallery", "list", "--json")[1] == [{"gallery": "default", "writers": 1}]


def test_folders_with_one_name_are_one_writers_only_if_the_user_says_so(inktrace, tmp_path):
    for hand in range(2):
        saved(tmp_path / "known" / f"192{hand}", [word(hand, 0)])
    status, _, errors = inktrace("enrol", "known", "--writer", "Ada")
    assert status == 1 and "2 folders (1920, 1921)" in errors and shown(inktrace) == {}
    inktrace("enrol", "known", "--writer", "Ada", "--one-writer")
    assert shown(inktrace) == {"Ada": 2}


def test_a_gallery_read_again_names_what_could_not_be(inktrace, tmp_path):
    earlier = copy.copy(default_model())
    earlier.hash = "earlier"
    Gallery(model=earlier).enrol("Ada", words(0, 2))
    Workspace().files.path(word(0, 1).digest).unlink()
    _, [line], errors = inktrace("gallery", "update", "--json")
    assert [one["file"] for one in line["noted"]] == ["0-1.png"]
    assert "new model: 2." in errors and "0-1.png, of Ada, keeps its earlier words" in errors


def test_a_damaged_workspace_is_checked_and_salvaged(inktrace, workspace, monkeypatch):
    database = thaw(2, workspace).database
    assert inktrace("workspace", "check")[0] == inktrace("workspace", "backup", "all.zip")[0] == 0
    database.write_bytes(database.read_bytes()[:20_000])
    for command in (["gallery", "list"], ["workspace", "check"], ["workspace", "backup", "all.zip"]):
        status, _, errors = inktrace(*command)
        assert status == 1 and "inktrace workspace salvage" in errors
    assert inktrace("workspace", "salvage", "new", "--json")[1][0]["losses"] == []
    monkeypatch.setenv("INKTRACE_HOME", "new")
    assert shown(inktrace, "--gallery", "letters") == HELD


def test_names_are_printed_as_they_are(inktrace, tmp_path):
    saved(tmp_path, words(0, len(AWKWARD_NAMES)))
    for number, name in enumerate(AWKWARD_NAMES):
        assert name in inktrace("enrol", f"0-{number}.png", "--writer", name)[1]
    assert set(shown(inktrace)) == set(AWKWARD_NAMES)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["enrol", "loose"], "--writer"),
        (["enrol", "missing"], "missing: no such file"),
        (["enrol", "loose", "missing.png", "--writer", "Ada"], "missing.png: no such file"),
        (["identify", "loose"], "is empty"),
        (["gallery", "remove", "Ada"], "no writer named Ada"),
        (["gallery", "export", "out.zip", "--gallery", "typo"], "no gallery named typo"),
        (["gallery", "export", "nowhere/out.zip"], "can't be written"),
        (["gallery", "import", "missing.zip"], "no such file"),
    ],
)
def test_a_mistake_is_a_message_and_changes_nothing(inktrace, tmp_path, arguments, message):
    saved(tmp_path / "loose", [word(0, 0)])
    status, out, errors = inktrace(*arguments)
    assert (status, out, shown(inktrace)) == (1, "", {}) and message in errors


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "duckdb", "rich"}),
        (["identify", "known/Ada/0-1.png"], {"torch", "sklearn", "scipy"}),
    ],
)
def test_commands_import_nothing_slow_that_they_do_not_need(enrolled, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "engine", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not unwanted & {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_the_version_is_printed_without_starting_the_dashboard(inktrace):
    assert inktrace("--version")[:2] == (0, f"Inktrace {version('inktrace')}\n")
