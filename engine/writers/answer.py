"""From a ranking to an answer: calibrated probabilities, a verdict, and the reason for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from engine.arrays import Array, Ink
from engine.ink.writing import Writing
from engine.parallel import in_parallel
from engine.writers.likeness import choice_terms, presence_terms
from engine.writers.model import Model
from engine.writers.ranking import Roster, Shortlist
from engine.writers.space import amounts, hand, oddities, oddness

Verdict = Literal["match", "inconclusive", "none"]

RANKED = 10
# Before the writing is seen, a stranger is as likely as any one enrolled writer, and at least this likely.
LEAST_STRANGER = 0.03
# A match must stay this probable even if half of all writing came from strangers.
MATCH = 0.9
# In typical words. Less than this is a dot, a dash or a single stroke.
SCRAP = 0.25
# A cosine of `oddities`. Between unrelated kinds of writing it stays under about 0.1.
SAME_KIND = 0.15
# A lead in score. It is twice the deviation that 8-bit arithmetic causes in it, for words and for pages.
CLOSE_CALL = 0.012

_REASONS = {
    "match": "The writing fits this hand far better than any other, enrolled or not.",
    "none": "The writing is no closer to any enrolled hand than a stranger's would be.",
    "scrap": "There is too little ink to show a hand. Try a whole word or more.",
    "odd": "This is unlike the handwriting that Inktrace was measured on: it may be print, a scribble or "
    "another script. To name its writer, enrol several writers of the same kind.",
    "rival": "More than one enrolled hand fits. More writing would help to tell them apart.",
    "stranger": "One hand fits best, but someone who is not enrolled could have written it. More writing, "
    "here or in the gallery, would help.",
}


@dataclass(frozen=True)
class Candidate:
    writer: str
    probability: float


@dataclass(frozen=True)
class Answer:
    """`ranking` is best first. `stranger` is the probability that the writer is nobody enrolled."""

    verdict: Verdict
    ranking: tuple[Candidate, ...]
    stranger: float
    reason: str


@dataclass(frozen=True)
class Identification(Answer):
    """An answer with what it was made from. `vectors` has a row for each word of the `writings`."""

    writings: tuple[Writing, ...]
    vectors: Array

    def __repr__(self) -> str:
        return f"Identification(verdict={self.verdict!r}, ranking={self.ranking!r})"


def identify(
    model: Model, roster: Roster, writings: Sequence[Writing], vectors: Array | None = None
) -> Identification:
    """Who wrote these, taken as one hand. `vectors` are their words', if the model has glanced at them."""
    inks = [word.ink for writing in writings for word in writing.words]
    answer, vectors = attribute(model, roster, inks, model.glance(inks) if vectors is None else vectors)
    return Identification(**vars(answer), writings=tuple(writings), vectors=vectors)


def attribute(model: Model, roster: Roster, inks: Sequence[Ink], glanced: Array) -> tuple[Answer, Array]:
    """The answer, and the vectors that it rests on. A close call gets a closer look."""
    vectors, shortlist = glanced, roster.shortlist(glanced)
    if len(shortlist.scores) > 1 and shortlist.scores[0] - shortlist.scores[1] < CLOSE_CALL:
        vectors = model.embed(inks)
        shortlist = roster.shortlist(vectors)
    return _weigh(model, len(roster), vectors, shortlist), vectors


def judge(model: Model, roster: Roster, vectors: Array) -> Answer:
    """The answer for the vectors of one hand's words, as they are."""
    return _weigh(model, len(roster), vectors, roster.shortlist(vectors))


def _weigh(model: Model, enrolled: int, vectors: Array, shortlist: Shortlist) -> Answer:
    calibration, asked = model.calibration, hand(vectors)
    logits = choice_terms(asked, shortlist) @ calibration.choice
    among = np.exp(logits - np.logaddexp.reduce(logits))
    rivals = shortlist.hands[1:]
    if odd := oddness(vectors) > calibration.odd_limit(amounts(asked)):
        # The cohort is no yardstick for odd writing. Only hands that are odd in the same way can be.
        rivals = rivals[oddities(rivals) @ oddities(asked) > SAME_KIND]
    presence = presence_terms(asked, shortlist, rivals, calibration.cohort) @ calibration.presence
    odds = float(np.exp(presence.clip(-30, 30)))
    prior = max(1 / (enrolled + 1), LEAST_STRANGER)
    stranger = prior / (prior + (1 - prior) * odds)

    doubt = "scrap" if amounts(asked) < SCRAP else "odd" if odd and not len(rivals) else None
    if doubt:
        # The calibration does not reach such ink, so no name may be likelier than not.
        stranger = max(stranger, 0.5)
    verdict: Verdict = "inconclusive"
    if not doubt and among.max() * odds / (1 + odds) >= MATCH:
        verdict = "match"
    elif doubt != "scrap" and odds < 1 - MATCH and stranger > among.max() * (1 - stranger):
        verdict = "none"
    cause = (
        verdict if verdict != "inconclusive" else doubt or ("rival" if among.max() < MATCH else "stranger")
    )
    ranking = tuple(
        Candidate(shortlist.writers[place], float(among[place] * (1 - stranger)))
        for place in np.argsort(-among, kind="stable")[:RANKED]
    )
    return Answer(verdict, ranking, stranger, _REASONS[cause])


def word_writers(model: Model, roster: Roster, result: Identification) -> list[str | None]:
    """Each word's writer, or None for nobody enrolled, so that a second hand on a page stands out.

    One word alone is often mistaken, so it takes its line's writer, and a line the whole answer's, unless
    its own verdict is firm.
    """
    lines = [(page, word.line) for page, writing in enumerate(result.writings) for word in writing.words]
    whole = None if result.verdict == "none" else result.ranking[0].writer

    def of_words(places: list[int]) -> list[str | None]:
        line = judge(model, roster, result.vectors[places])
        of_line = {"match": line.ranking[0].writer, "none": None, "inconclusive": whole}[line.verdict]
        words = (judge(model, roster, result.vectors[[place]]) for place in places)
        return [word.ranking[0].writer if word.verdict == "match" else of_line for word in words]

    groups = [list(group) for _, group in groupby(range(len(lines)), lines.__getitem__)]
    return [writer for writers in in_parallel(of_words, groups) for writer in writers]
