"""From pictures to an atlas, with both networks, at toy size."""

from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
import torch

from engine.data.numerals import Source
from engine.data.omniglot import read_runs
from engine.data.typeset import render, write_typeset
from engine.errors import InktraceError
from engine.numerals import build
from engine.numerals.atlas import explore
from engine.numerals.embedding import load_encoder
from engine.numerals.methods import SHIPPED, paper_method
from engine.numerals.settings import Settings
from engine.places import ARTIFACTS
from engine.studies.numerals import one_shot
from engine.training.loop import Schedule, train
from engine.training.siamese import PairTask
from tests.numerals.digits import digit, digit_set


def sets(each):
    upright = digit_set(each=each)
    turned = digit_set(range(1, 10), each=1)
    turned = replace(turned, pictures=tuple(picture.T.copy() for picture in turned.pictures))
    named = zip((*build.KOCH_SOURCES, "turned"), (upright, upright, turned), strict=True)
    return {Source(name, name, name): digits for name, digits in named}


def assert_two_copies_and_a_third(atlas):
    assert atlas.labels == [*build.KOCH_SOURCES, "turned"]
    assert np.isnan(atlas.by_digit[0, 0, 2])
    assert atlas.similarity[0, 2] == pytest.approx(atlas.similarity[1, 2], abs=1e-4)
    assert atlas.similarity[0, 2] != pytest.approx(atlas.similarity[0, 1], abs=1e-4)


def test_the_pair_task_teaches_any_network_to_match_unseen_characters(tmp_path):
    rng = np.random.default_rng(0)
    shapes = np.kron(rng.random((70, 1, 4, 4)), np.ones((4, 4)))
    drawings = (255 * (0.15 * shapes + 0.85 * rng.random((70, 6, 16, 16)))).astype(np.uint8)
    torch.manual_seed(0)
    layers = torch.nn.Flatten(), torch.nn.Linear(256, 16), torch.nn.BatchNorm1d(16)
    task = PairTask(torch.nn.Sequential(*layers), drawings, [f"alphabet {at % 7}" for at in range(70)])
    before = task.validate()["accuracy"]
    assert len(task.drawings) == 8 * 50
    assert train(task, Schedule(1, 200, 64, 1e-2), tmp_path)[-1]["accuracy"] > before + 0.1


def test_the_default_method_is_built_from_omniglot_and_sets_of_digits(tmp_path, monkeypatch):
    rows = [
        (
            "background",
            f"alphabet {value // 2}",
            str(value),
            seed,
            cv2.imencode(".png", digit(value, seed, 105))[1].tobytes(),
        )
        for value in range(6)
        for seed in range(2)
    ]
    columns = ["split", "alphabet", "character", "drawer", "image"]
    pd.DataFrame(rows, columns=columns).to_parquet(tmp_path / "omniglot.parquet")
    monkeypatch.setenv("INKTRACE_DATA", str(tmp_path))
    monkeypatch.setattr(build, "SCALES", (16.0,))
    build.train_encoder(tmp_path, tmp_path / "runs", Schedule(1, 80, 4, 1e-3))
    build.write_default(sets(2), tmp_path)
    assert_two_copies_and_a_third(explore(Settings(), folder=tmp_path))


def test_the_papers_method_is_built_from_kochs_network(tmp_path):
    build.write_paper(sets(7), tmp_path, tmp_path / "runs", Schedule(1, 1, 2, 6e-5, policy="constant"))
    assert_two_copies_and_a_third(explore(Settings("paper"), folder=tmp_path))
    assert set(paper_method(tmp_path).curves) == set(build.KOCH_SOURCES)


def test_typeset_digits_vary_and_missing_fonts_are_named(tmp_path):
    font, rng = next((ARTIFACTS / "fonts").rglob("*.woff*")), np.random.default_rng(0)
    first, second = render("a", font, rng), render("a", font, rng)
    assert 0.02 < (first == 0).mean() < 0.5 and (first != second).any()
    with pytest.raises(InktraceError, match="Lohit-Tamil"):
        write_typeset(tmp_path, tmp_path / "typeset.parquet")


def test_the_shipped_encoder_passes_the_one_shot_runs(shared, monkeypatch):
    monkeypatch.setenv("INKTRACE_DATA", str(shared / "data"))
    assert one_shot(load_encoder(SHIPPED / "encoder.safetensors"), read_runs()) >= 0.95
