"""The unseen-writers protocol on single words."""

from dataclasses import replace

import numpy as np

from engine.data.scribbles import KINDS, scribble
from engine.errors import InktraceError
from engine.evaluation.measures import Figures, verification
from engine.evaluation.specimens import (
    Enrolled,
    answers_to,
    by_writer,
    closed_set,
    embedded,
    open_set,
    ratios,
    read_pictures,
    top1,
)
from engine.ink.degrade import other_pen, photo_test
from engine.ink.read import decode
from engine.scoring.model import Model
from engine.training.corpus import Role, cut_samples, samples_for

FEW_WORDS, FEW_DRAWS = 5, 3
SCRIBBLES_OF_EACH_KIND = 30


def measure_words(model: Model, name: str, role: Role = "test", thorough: bool = True) -> Figures:
    """Writers are enrolled from their `train` rows, and asked about their `test` rows.

    Unless `thorough`, only as they were scanned.
    """
    samples = samples_for(role, name)
    cuts = cut_samples(samples)
    known, asked = ([cut for cut in cuts if cut.split == split] for split in ("train", "test"))
    if not known or not asked:
        raise InktraceError(f"{name} has no {role} writers with words both to enrol and to ask about.")
    enrolled, clean = by_writer(embedded(model, known)), embedded(model, asked, quick=True)
    figures = {"writers": len(enrolled), "words": len(asked), **closed_set(model, enrolled, clean)}
    if len(enrolled) > 1:
        figures |= open_set(model, enrolled, clean) | verification(*ratios(model, enrolled, clean))
    if not thorough:
        return figures

    rows = enumerate(sample for sample in samples if sample.split == "test")
    photos = read_pictures(rows, lambda row: (row[1].writer, photo_test(decode(row[1].image), row[0])))
    redrawn = (replace(cut, words=[other_pen(ink, int(ink.sum())) for ink in cut.words]) for cut in asked)
    marks = (scribble(kind, seed) for kind in KINDS for seed in range(SCRIBBLES_OF_EACH_KIND))
    scribbles = embedded(model, read_pictures(marks, lambda mark: ("", mark)), quick=True)
    verdicts = [answer and answer.verdict for answer in answers_to(model, enrolled, scribbles)]
    few = [top1(model, a_few_words(enrolled, seed), clean) for seed in range(FEW_DRAWS)]
    return figures | {
        "photo_top1": top1(model, enrolled, embedded(model, photos, quick=True)),
        "other_pen_top1": top1(model, enrolled, embedded(model, redrawn, quick=True)),
        "five_words_top1": float(np.mean(few)),
        "scribbles_matched": verdicts.count("match") / len(verdicts),
    }


def a_few_words(enrolled: Enrolled, seed: int) -> Enrolled:
    random = np.random.default_rng(seed)
    return {
        writer: [own[at] for at in random.permutation(len(own))[:FEW_WORDS]]
        for writer, own in enrolled.items()
    }
