import csv
import json

import dendropy
import numpy as np
import pytest
from typer.testing import CliRunner

from engine.cli import app
from engine.errors import InktraceError
from tests.numerals.digits import digit_set, write_folders


def atlas(*arguments):
    return CliRunner().invoke(app, ["atlas", *map(str, arguments)], catch_exceptions=False)


def record(*arguments):
    [line] = atlas(*arguments, "--json").stdout.splitlines()
    return json.loads(line)


def test_json_holds_the_labels_the_matrix_and_the_tree():
    result = record("--level", "source")
    assert np.shape(result["similarity"]) == (27, 27)
    tree = dendropy.Tree.get(data=result["newick"], schema="newick")
    assert {taxon.label for taxon in tree.taxon_namespace} == set(result["labels"])
    assert set(result["typeset"]) == {"tamil-typeset", "malayalam-typeset"}


def test_an_added_script_stays_only_if_kept_and_until_removed(tmp_path):
    option = f"=1+1={write_folders(tmp_path / 'a=b', digit_set(range(1, 9)))}"
    result = record("--add", option)
    assert result["labels"][np.argmax(result["similarity"][-1][:-1])] == "English"
    assert result["notices"] == ["=1+1 is missing 0 and 9, so it is compared on the other digits only."]
    assert "=1+1" not in record()["labels"]
    atlas("--add", option, "--keep")
    assert "=1+1" in record()["labels"]
    atlas("remove", "=1+1")
    assert "=1+1" not in record()["labels"]


def test_people_get_a_tree_and_the_files_that_they_ask_for(tmp_path):
    files = {"--newick": tmp_path / "t.nwk", "--csv": tmp_path / "t.csv", "--image": tmp_path / "t.svg"}
    options = [part for pair in files.items() for part in pair]
    shown = atlas("--method", "paper", "--pairs", 20, "--digits", "1-3,7", *options).stdout
    assert "─ Tamil (typeset)" in shown and " ± " in shown
    assert "Tamil[typeset]:" in files["--newick"].read_text("utf-8")
    assert "Tamil (typeset)" in files["--image"].read_text("utf-8")
    assert "Tamil (typeset)" in next(csv.reader(files["--csv"].read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--add", "folder"], "NAME=FOLDER"),
        (["--add", "a=nowhere"], "nowhere: no such file"),
        (["--add", "a=b", "--method", "paper"], "Only the default method"),
        (["--digits", "ten"], "a list such as"),
        (["--image", "tree.gif"], "is an SVG"),
        (["remove", "nobody"], "No script named nobody"),
        (["train", "default"], "atlas typeset"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    with pytest.raises(InktraceError, match=cause):
        atlas(*arguments)
