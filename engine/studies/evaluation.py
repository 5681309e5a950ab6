"""The unseen-writers protocol on single words, by the product's own path from file to answer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Grey, Ink
from engine.data.samples import Sample
from engine.data.scribbles import KINDS, scribble
from engine.errors import InktraceError
from engine.ink.degrade import photo_test
from engine.ink.read import decode, load
from engine.ink.writing import find_writing
from engine.parallel import in_parallel
from engine.progress import Progress, silent
from engine.training.corpus import Role, samples_for
from engine.writers.answer import Answer, attribute
from engine.writers.features import in_other_pen
from engine.writers.model import Model
from engine.writers.ranking import Roster

FEW_WORDS, FEW_DRAWS = 5, 3
SCRIBBLES_OF_EACH_KIND = 30


class Embedded(NamedTuple):
    inks: Sequence[Ink]
    vectors: Array


Read = Sequence[Embedded | None]
"""Each sample's words, or None where no writing was found. That counts as a wrong answer."""


def measure_words(
    model: Model, name: str, role: Role = "test", progress: Progress = silent, thorough: bool = True
) -> dict[str, float]:
    """Shares from 0 to 1, and counts. Unless `thorough`, only the accuracy on clean words."""
    samples = samples_for(role, name)
    known, asked = ([one for one in samples if one.split == split] for split in ("train", "test"))
    if not known or not asked:
        raise InktraceError(f"{name} has no {role} writers with words both to enrol and to ask about.")
    passes = iter(range(1, 6))

    def read(
        lot: Sequence[Sample],
        embed: Callable[[Sequence[Ink]], Array] = model.glance,
        find: Callable[[Grey, int], list[Ink]] = _inks,
    ) -> Read:
        def work(row: int) -> Embedded | None:
            try:
                inks = find(decode(lot[row].image), row)
                return Embedded(inks, embed(inks))
            except InktraceError:
                return None

        found = list(in_parallel(work, range(len(lot))))
        progress(next(passes), 5 if thorough else 2)
        return found

    pages: dict[str, list[Array]] = {}
    for sample, words in zip(known, read(known, model.embed_known), strict=True):
        if words:
            pages.setdefault(sample.writer, []).append(words.vectors)
    truths, clean, everyone = [one.writer for one in asked], read(asked), roster_of(pages)
    answers = answers_to(model, everyone, clean)
    right = _within(1, answers, truths)
    confidence = np.array([answer.ranking[0].probability if answer else 0 for answer in answers])
    figures = {
        "writers": len(pages),
        "words": len(asked),
        "top1": float(right.mean()),
        "top5": float(_within(5, answers, truths).mean()),
        "calibration_error": calibration_error(confidence, right),
    }
    if not thorough:
        return figures

    def top1(roster: Roster, words: Read) -> float:
        return float(_within(1, answers_to(model, roster, words), truths).mean())

    figures["photo_top1"] = top1(everyone, read(asked, find=_in_photo))
    figures["other_pen_top1"] = top1(everyone, read(asked, find=_in_other_pen))
    figures["five_words_top1"] = float(np.mean([top1(_few(pages, seed), clean) for seed in range(FEW_DRAWS)]))
    figures["strangers_matched"], figures["writers_matched"] = open_set(model, pages, clean, truths)
    marks = [scribble(kind, seed) for kind in KINDS for seed in range(SCRIBBLES_OF_EACH_KIND)]
    scribbles = read([Sample("", "", "", None, "test", True, load(mark).data) for mark in marks])
    verdicts = [answer and answer.verdict for answer in answers_to(model, everyone, scribbles)]
    return figures | {"scribbles_matched": verdicts.count("match") / len(verdicts)}


def roster_of(pages: dict[str, list[Array]]) -> Roster:
    roster = Roster()
    for writer, vectors in pages.items():
        roster.put(writer, vectors)
    return roster


def open_set(
    model: Model, pages: dict[str, list[Array]], asked: Read, truths: Sequence[str]
) -> tuple[float, float]:
    """The shares of strangers' writing that get `match`, and of enrolled writers' that match rightly.

    Each half of the writers is left out in turn.
    """
    wrong = right = 0
    for kept in (sorted(pages)[::2], sorted(pages)[1::2]):
        answers = answers_to(model, roster_of({writer: pages[writer] for writer in kept}), asked)
        for answer, truth in zip(answers, truths, strict=True):
            if answer and answer.verdict == "match":
                wrong += truth not in kept
                right += answer.ranking[0].writer == truth
    return wrong / len(asked), right / len(asked)


def calibration_error(confidence: Array, right: Array, bins: int = 15) -> float:
    """The expected gap between the stated probability and the share right, over bins of equal width."""
    places = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, confidence - right)).sum() / len(right))


def _inks(grey: Grey, row: int) -> list[Ink]:
    return [word.ink for word in find_writing(grey).words]


def _in_photo(grey: Grey, row: int) -> list[Ink]:
    return _inks(photo_test(grey, row), row)


def _in_other_pen(grey: Grey, row: int) -> list[Ink]:
    return in_other_pen(_inks(grey, row))


def answers_to(model: Model, roster: Roster, asked: Read) -> list[Answer | None]:
    read = [words for words in asked if words]
    results = iter(
        attribute(model, roster, [words.inks for words in read], [words.vectors for words in read])
    )
    return [next(results)[0] if words else None for words in asked]


def _within(places: int, answers: Sequence[Answer | None], truths: Sequence[str]) -> Array:
    firsts = ([one.writer for one in answer.ranking[:places]] if answer else [] for answer in answers)
    return np.array([truth in first for first, truth in zip(firsts, truths, strict=True)])


def _few(pages: dict[str, list[Array]], seed: int) -> Roster:
    random = np.random.default_rng(seed)
    return roster_of(
        {
            writer: [own[at] for at in random.permutation(len(own))[:FEW_WORDS]]
            for writer, own in pages.items()
        }
    )
