"""Writing of known writers, put through the product's own path from a picture to an answer or a ratio."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, Grey, Ink
from engine.errors import InktraceError
from engine.evaluation.measures import Figures, calibration_error, reliability
from engine.ink.writing import find_writing
from engine.parallel import in_parallel
from engine.scoring.embeddings import EMBEDDING, template
from engine.scoring.index import Index
from engine.scoring.model import Model
from engine.training.corpus import Cut
from engine.writers.answer import SCRAP, Answer, attribute

Enrolled = dict[str, list[Array]]
"""The embeddings of each writer's samples."""


@dataclass(frozen=True, eq=False)
class Specimen:
    """A word, line or page, read. If no writing was found it has no words, and counts as a miss."""

    writer: str
    inks: Sequence[Ink]
    lines: Array
    vectors: Array


def embedded(model: Model, cuts: Iterable[Cut], quick: bool = False) -> list[Specimen]:
    def work(cut: Cut) -> Specimen:
        vectors = model.embed(cut.words, quick) if cut.words else np.empty(0, EMBEDDING)
        return Specimen(cut.writer, cut.words, np.array(cut.lines), vectors)

    return list(in_parallel(work, cuts))


def read_pictures[T](sources: Iterable[T], picture: Callable[[T], tuple[str, Grey]]) -> list[Cut]:
    """`picture` gives a source's writer, and what the product is shown."""

    def work(source: T) -> Cut:
        writer, grey = picture(source)
        try:
            words = find_writing(grey).words
        except InktraceError:
            words = ()
        return Cut(writer, "", "", [word.ink for word in words], [word.line for word in words])

    return list(in_parallel(work, sources))


def by_writer(specimens: Iterable[Specimen]) -> Enrolled:
    samples: Enrolled = {}
    for specimen in specimens:
        if specimen.inks:
            samples.setdefault(specimen.writer, []).append(specimen.vectors)
    return samples


def index_of(enrolled: Enrolled) -> Index:
    index = Index()
    for writer, samples in enrolled.items():
        index.put(writer, samples)
    return index


def answers_to(model: Model, enrolled: Enrolled, asked: Sequence[Specimen]) -> list[Answer | None]:
    read = [one for one in asked if one.inks]
    results = iter(
        attribute(model, index_of(enrolled), [one.inks for one in read], [one.vectors for one in read])
    )
    return [next(results)[0] if one.inks else None for one in asked]


def within(places: int, answers: Sequence[Answer | None], asked: Sequence[Specimen]) -> Array:
    firsts = ([one.writer for one in answer.ranking[:places]] if answer else [] for answer in answers)
    return np.array([one.writer in first for first, one in zip(firsts, asked, strict=True)])


def top1(model: Model, enrolled: Enrolled, asked: Sequence[Specimen]) -> float:
    return float(within(1, answers_to(model, enrolled, asked), asked).mean())


def closed_set(model: Model, enrolled: Enrolled, asked: Sequence[Specimen]) -> Figures:
    answers = answers_to(model, enrolled, asked)
    right = within(1, answers, asked)
    confidence = np.array([answer.ranking[0].probability if answer else 0 for answer in answers])
    return {
        "top1": float(right.mean()),
        "top5": float(within(5, answers, asked).mean()),
        "calibration_error": calibration_error(confidence, right),
        "reliability": reliability(confidence, right),
    }


def open_set(model: Model, enrolled: Enrolled, asked: Sequence[Specimen]) -> Figures:
    """The shares of strangers' writing that get `match`, and of enrolled writers' that match rightly.

    Each half of the writers is left out in turn.
    """
    wrong = right = 0
    for kept in (sorted(enrolled)[::2], sorted(enrolled)[1::2]):
        answers = answers_to(model, {writer: enrolled[writer] for writer in kept}, asked)
        for answer, one in zip(answers, asked, strict=True):
            if answer and answer.verdict == "match":
                wrong += one.writer not in kept
                right += answer.ranking[0].writer == one.writer
    return {"strangers_matched": wrong / len(asked), "writers_matched": right / len(asked)}


def ratio_matrix(model: Model, known: Sequence[Array], asked: Sequence[Array]) -> Array:
    """(asked, known): log10 ratios, as comparing gives them. No writing, or a scrap, supports nothing."""
    sides = [[template(words) if len(words) else None for words in side] for side in (asked, known)]
    rows, columns = (
        {at: one for at, one in enumerate(side) if one and one.amount >= SCRAP} for side in sides
    )
    ratios = np.zeros((len(asked), len(known)), np.float32)
    if rows and columns:
        ratios[np.ix_([*rows], [*columns])] = model.backend.log10_lr([*columns.values()], [*rows.values()])
    return ratios


def ratios(model: Model, enrolled: Enrolled, asked: Sequence[Specimen]) -> tuple[Array, Array]:
    """Of every pair by one writer, and of every pair by two."""
    known = [np.concatenate(samples) for samples in enrolled.values()]
    every = ratio_matrix(model, known, [one.vectors for one in asked])
    same = np.array([one.writer for one in asked])[:, None] == np.array([*enrolled])
    return every[same], every[~same]
