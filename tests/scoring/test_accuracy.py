"""Guards on the shipped model. Each limit lies a little beyond what it reaches, so that spoiling it fails."""

from dataclasses import replace

import numpy as np
import pytest

from engine.data.synthetic import HANDS, WORDS, draw_word
from engine.evaluation.measures import cllr
from engine.evaluation.specimens import by_writer, embedded, open_set, ratios, top1
from engine.ink.captures import MACHINES
from engine.ink.clean import lift_ink
from engine.scoring.model import default_model
from engine.training.corpus import Cut, cut_samples, samples_for


def measured(known, asked):
    model = default_model()
    enrolled, probes = by_writer(embedded(model, known)), embedded(model, asked)
    same, different = ratios(model, enrolled, probes)
    figures = {"cllr": cllr(same, different), "over_100": (different > 2).mean()}
    return figures | {"top1": top1(model, enrolled, probes)} | open_set(model, enrolled, probes)


def through_machines(cuts):
    machines = list(MACHINES.values())
    return [
        replace(cut, words=[machines[seed % len(machines)](ink, seed) for ink in cut.words])
        for seed, cut in enumerate(cuts)
    ]


def test_drawn_hands_which_no_cohort_is_like_are_told_apart():
    known, asked = (
        [
            Cut(str(hand), "", "", [lift_ink(draw_word(hand, text, 0)) for text in texts], [])
            for hand in range(HANDS)
        ]
        for texts in (WORDS[:12], WORDS[12:20])
    )
    for figures in (measured(known, asked), measured(known, through_machines(asked))):
        assert figures["cllr"] < 0.5 and figures["over_100"] < 0.02
        assert figures["top1"] > 0.9 and figures["strangers_matched"] == 0


def test_real_development_writers_get_believable_ratios(shared, monkeypatch):
    monkeypatch.setenv("INKTRACE_DATA", str(shared / "data"))
    samples = samples_for("development", "iam-words")

    def side(split):
        for writer in sorted({one.writer for one in samples})[:20]:
            own = cut_samples([one for one in samples if (one.writer, one.split) == (writer, split)][:16])
            yield Cut(writer, "", "", [word for cut in own for word in cut.words], [])

    known, asked = list(side("train")), list(side("test"))
    clean, captured = measured(known, asked), measured(known, through_machines(asked))
    assert clean["cllr"] < 0.2 and captured["cllr"] < 0.4
    assert clean["writers_matched"] >= 0.7
    assert np.max(
        [[one["over_100"], one["strangers_matched"]] for one in (clean, captured)]
    ) == pytest.approx(0, abs=0.005)
