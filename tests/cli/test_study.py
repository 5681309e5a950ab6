import json
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from safetensors.numpy import load_file
from typer.testing import CliRunner

from engine.cli import app
from engine.errors import InktraceError
from engine.nets.variants import MAIN_VARIANTS
from engine.places import home
from engine.studies.closed_set import PASSES, RECIPES
from engine.studies.plans import HANDCRAFTED, STUDIES, THREE_SCRIPTS
from tests.data import publishers


def study(*arguments):
    result = CliRunner().invoke(app, ["study", *map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def hands(tmp_path):
    return publishers.folder_per_writer(tmp_path / "hands", words=6)


def test_a_killed_study_resumes_to_the_same_result(hands, tmp_path, workspace, monkeypatch):
    command = ["run", "streams", "--data", str(hands), "--method", "combined", "--epochs", "6"]
    with subprocess.Popen([sys.executable, "-m", "engine", "study", *command]) as process:
        while not list(workspace.rglob("history.jsonl")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert not list(workspace.rglob("weights.safetensors"))
    resumed = study(*command)

    monkeypatch.setenv("INKTRACE_HOME", str(tmp_path / "unbroken"))
    assert study(*command) == resumed
    first, second = (
        load_file(next(h.rglob("weights.safetensors"))) for h in (workspace, tmp_path / "unbroken")
    )
    assert all((first[name] == second[name]).all() for name in first)


def test_studies_share_their_networks_and_a_second_run_makes_nothing(hands, workspace):
    command = ["--data", hands, "--epochs", 1, "--method", "baseline", "--method", "combined"]
    rows = study("run", "streams", *command)
    made = {path: path.stat().st_mtime_ns for path in workspace.rglob("weights.safetensors")}
    assert study("run", "streams", *command) == rows
    assert study("run", "attention", *command[:4], "--method", "combined")[0]["top1"] == rows[1]["top1"]
    assert {path: path.stat().st_mtime_ns for path in workspace.rglob("weights.safetensors")} == made
    assert rows[1]["gain"] == pytest.approx(rows[1]["top1"] - rows[0]["top1"], abs=0.02)
    own = [row for row in study("show", "streams") if row["source"] == "own"]
    assert own == [row | {"source": "own"} for row in rows]


def test_changed_data_is_not_answered_from_the_cache(hands):
    command = "run", "features", "--data", hands, "--method", "quill"
    [before] = study(*command)
    for word in (4, 5, 6):
        first, second = (hands / writer / f"word {word}.png" for writer in ("O'Brien", "李明"))
        pictures = first.read_bytes(), second.read_bytes()
        second.write_bytes(pictures[0]), first.write_bytes(pictures[1])
    [after] = study(*command)
    assert before["top1"] > 85 and after["top1"] < 50


def test_cross_dataset_fills_every_cell_the_within_set_ones_too(hands, tmp_path):
    others = publishers.folder_per_writer(tmp_path / "others", writers=("a", "b"), words=6, first=1)
    rows = study(
        "run", "cross-dataset", "--data", hands, "--data", others, "--method", "baseline", "--epochs", 1
    )
    assert {(row["trained_on"], row["data"]): row["among"] for row in rows} == {
        ("hands", "hands"): 3,
        ("hands", "others"): 2,
        ("others", "hands"): 3,
        ("others", "others"): 2,
    }


def test_comparison_reports_the_pages_and_the_photo_test_apart(tmp_path):
    iam = publishers.iam(tmp_path / "iam")
    rows = study("run", "comparison", "--data", iam, "--method", "gr-rnn", "--epochs", 1)
    words = {row["subset"]: row["words"] for row in rows}
    assert words == {"all": 6, "same page": 2, "other page": 4, "photo test": 6}


def test_another_presets_recipe_can_be_named_and_shortened(hands, monkeypatch):
    quick = replace(RECIPES["best"], schedule=replace(PASSES, batch=4), backbone=None)
    monkeypatch.setitem(RECIPES, "best", quick)
    rows = study("run", "comparison", "--data", hands, "--method", "best", "--epochs", 2)
    assert {(row["method"], row["preset"]) for row in rows} == {("best", "reduced epochs=2")}
    [history] = home().glob("studies/trials/best-*/history.jsonl")
    assert len(history.read_text().splitlines()) == 2


def test_word_length_counts_letters_and_leaves_out_doubtful_words(tmp_path):
    iam = publishers.iam(tmp_path / "iam")
    [row] = study("run", "word-length", "--data", iam, "--method", "baseline", "--epochs", 1)
    assert (row["subset"], row["words"]) == ("3 letters", 5)


def test_a_word_costs_its_fragments_and_the_default_model_costs_less(hands):
    paper, default = study("run", "cost", "--data", hands, "--method", "combined", "--method", "default")
    assert 24 < paper["gflops_word"] / paper["gflops_fragment"] < 256
    assert 0 < default["gflops_word"] < paper["gflops_word"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nonsense"], "no study 'nonsense'"),
        (["streams", "--preset", "huge"], "no preset 'huge'"),
        (["streams"], "INKTRACE_DATA"),
    ],
)
def test_a_wrong_request_names_the_cause(arguments, cause):
    with pytest.raises(InktraceError, match=cause):
        study("run", *arguments)


@pytest.mark.parametrize("name", STUDIES)
def test_every_shipped_result_says_where_it_came_from_and_how_sure_it_is(name):
    rows = study("show", name)
    assert len(rows) >= 5
    for row in rows:
        assert (
            row["source"] == "shipped"
            and row["preset"]
            and row["data"]
            and row["device"]
            and row["seed"] == 0
        )
        for key in ("ms_word",) if name == "cost" else ("top1", "top5"):
            assert row[f"{key}_low"] <= row[key] <= row[f"{key}_high"]


@pytest.mark.parametrize("data", THREE_SCRIPTS)
def test_every_shipped_variant_lands_far_above_the_handcrafted_features(data):
    top1 = {row["method"]: row["top1"] for row in study("show", "features") if row["data"] == data}
    assert min(top1[name] for name in MAIN_VARIANTS) > max(top1[name] for name in HANDCRAFTED) + 10
