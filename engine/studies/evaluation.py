"""The unseen-writers protocol on single words, by the product's own path from file to answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.arrays import Array, Grey, Ink
from engine.data.samples import Sample
from engine.data.scribbles import KINDS, scribble
from engine.errors import InktraceError
from engine.ink.degrade import other_pen, photo_test
from engine.ink.read import decode, load
from engine.ink.writing import find_writing
from engine.parallel import in_parallel
from engine.progress import Progress, silent
from engine.training.corpus import Role, samples_for
from engine.writers.answer import Answer, attribute
from engine.writers.features import spoilt
from engine.writers.model import Model
from engine.writers.ranking import Roster

FEW_WORDS, FEW_DRAWS = 5, 3
SCRIBBLES_OF_EACH_KIND = 30


@dataclass(frozen=True, eq=False)
class Specimen:
    """A word, line or page, read. If no writing was found it has no words, and counts as a miss."""

    writer: str
    vectors: Array
    """(words, D)"""
    lines: Array
    """(words,): the line that each is on."""
    inks: Sequence[Ink]


Embed = Callable[[Sequence[Ink]], Array]


def measure_words(
    model: Model, name: str, role: Role = "test", progress: Progress = silent, thorough: bool = True
) -> dict[str, float]:
    """Shares from 0 to 1, and counts. Unless `thorough`, only the accuracy on clean words."""
    samples = samples_for(role, name)
    known, asked = ([one for one in samples if one.split == split] for split in ("train", "test"))
    if not known or not asked:
        raise InktraceError(f"{name} has no {role} writers with words both to enrol and to ask about.")
    passes = iter(range(1, 5))

    def read(
        lot: Sequence[Sample], embed: Embed = model.glance, seen: Callable[[Grey, int], Grey] = _as_scanned
    ) -> list[Specimen]:
        def work(row: int) -> Specimen:
            return read_specimen(embed, lot[row].writer, lambda: seen(decode(lot[row].image), row))

        found = list(in_parallel(work, range(len(lot))))
        progress(next(passes), 4 if thorough else 2)
        return found

    pages, clean = by_writer(read(known, model.embed_known)), read(asked)
    everyone = roster_of(pages)
    answers = answers_to(model, everyone, clean)
    right = _within(1, answers, clean)
    confidence = np.array([answer.ranking[0].probability if answer else 0 for answer in answers])
    figures = {
        "writers": len(pages),
        "words": len(asked),
        "top1": float(right.mean()),
        "top5": float(_within(5, answers, clean).mean()),
        "calibration_error": calibration_error(confidence, right),
    }
    if not thorough:
        return figures

    figures["photo_top1"] = top1(model, everyone, read(asked, seen=photo_test))
    redrawn = in_parallel(partial(_in_other_pen, model), clean)
    figures["other_pen_top1"] = top1(model, everyone, list(redrawn))
    few = [top1(model, _few(pages, seed), clean) for seed in range(FEW_DRAWS)]
    figures["five_words_top1"] = float(np.mean(few))
    figures["strangers_matched"], figures["writers_matched"] = open_set(model, pages, clean)
    marks = [scribble(kind, seed) for kind in KINDS for seed in range(SCRIBBLES_OF_EACH_KIND)]
    scribbles = read([Sample("", "", "", None, "test", True, load(mark).data) for mark in marks])
    verdicts = [answer and answer.verdict for answer in answers_to(model, everyone, scribbles)]
    return figures | {"scribbles_matched": verdicts.count("match") / len(verdicts)}


def read_specimen(embed: Embed, writer: str, picture: Callable[[], Grey]) -> Specimen:
    try:
        words = find_writing(picture()).words
    except InktraceError:
        return Specimen(writer, np.empty(0), np.empty(0, int), ())
    inks = [word.ink for word in words]
    return Specimen(writer, embed(inks), np.array([word.line for word in words]), inks)


def by_writer(specimens: Iterable[Specimen]) -> dict[str, list[Array]]:
    pages: dict[str, list[Array]] = {}
    for specimen in specimens:
        if len(specimen.vectors):
            pages.setdefault(specimen.writer, []).append(specimen.vectors)
    return pages


def roster_of(pages: dict[str, list[Array]]) -> Roster:
    roster = Roster()
    for writer, vectors in pages.items():
        roster.put(writer, vectors)
    return roster


def open_set(model: Model, pages: dict[str, list[Array]], asked: Sequence[Specimen]) -> tuple[float, float]:
    """The shares of strangers' writing that get `match`, and of enrolled writers' that match rightly.

    Each half of the writers is left out in turn.
    """
    wrong = right = 0
    for kept in (sorted(pages)[::2], sorted(pages)[1::2]):
        answers = answers_to(model, roster_of({writer: pages[writer] for writer in kept}), asked)
        for answer, one in zip(answers, asked, strict=True):
            if answer and answer.verdict == "match":
                wrong += one.writer not in kept
                right += answer.ranking[0].writer == one.writer
    return wrong / len(asked), right / len(asked)


def calibration_error(confidence: Array, right: Array, bins: int = 15) -> float:
    """The expected gap between the stated probability and the share right, over bins of equal width."""
    places = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, confidence - right)).sum() / len(right))


def _as_scanned(grey: Grey, row: int) -> Grey:
    return grey


def _in_other_pen(model: Model, specimen: Specimen) -> Specimen:
    inks = spoilt(other_pen, specimen.inks)
    return replace(specimen, inks=inks, vectors=model.glance(inks)) if inks else specimen


def answers_to(model: Model, roster: Roster, asked: Sequence[Specimen]) -> list[Answer | None]:
    read = [one for one in asked if len(one.vectors)]
    results = iter(attribute(model, roster, [one.inks for one in read], [one.vectors for one in read]))
    return [next(results)[0] if len(one.vectors) else None for one in asked]


def top1(model: Model, roster: Roster, asked: Sequence[Specimen]) -> float:
    return float(_within(1, answers_to(model, roster, asked), asked).mean())


def _within(places: int, answers: Sequence[Answer | None], asked: Sequence[Specimen]) -> Array:
    firsts = ([one.writer for one in answer.ranking[:places]] if answer else [] for answer in answers)
    return np.array([one.writer in first for first, one in zip(firsts, asked, strict=True)])


def _few(pages: dict[str, list[Array]], seed: int) -> Roster:
    random = np.random.default_rng(seed)
    return roster_of(
        {
            writer: [own[at] for at in random.permutation(len(own))[:FEW_WORDS]]
            for writer, own in pages.items()
        }
    )
