"""From a ranking to an answer: calibrated probabilities, a verdict, and the reason for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from engine.arrays import Array, Ink
from engine.ink.writing import Writing
from engine.parallel import in_parallel
from engine.writers.likeness import choice_terms, presence_terms, rivals_of
from engine.writers.model import Model
from engine.writers.ranking import Roster, Shortlists
from engine.writers.space import amounts, oddities, oddness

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
# So many lots of writing are ranked at once.
TOGETHER = 48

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
    [(answer, vectors)] = attribute(model, roster, [inks], None if vectors is None else [vectors])
    return Identification(**vars(answer), writings=tuple(writings), vectors=vectors)


def attribute(
    model: Model, roster: Roster, lots: Sequence[Sequence[Ink]], glanced: Sequence[Array] | None = None
) -> list[tuple[Answer, Array]]:
    """For each lot of one hand's words, the answer and the vectors that it rests on.

    A close call gets a closer look.
    """
    if glanced is None:
        together = model.glance([ink for lot in lots for ink in lot]) if lots else np.empty(0)
        glanced = np.split(together, np.cumsum([len(lot) for lot in lots], dtype=int))[:-1]
    first = _judged(model, roster, glanced)
    results = [(answer, vectors) for (answer, _), vectors in zip(first, glanced, strict=True)]
    close = [place for place, (_, lead) in enumerate(first) if lead < CLOSE_CALL]
    careful = list(in_parallel(model.embed, [lots[place] for place in close]))
    for place, answer, vectors in zip(close, judge(model, roster, careful), careful, strict=True):
        results[place] = answer, vectors
    return results


def judge(model: Model, roster: Roster, lots: Sequence[Array]) -> list[Answer]:
    """The answer for each lot of one hand's vectors, as they are."""
    return [answer for answer, _ in _judged(model, roster, lots)]


def _judged(model: Model, roster: Roster, lots: Sequence[Array]) -> list[tuple[Answer, float]]:
    """Each answer, with its first writer's lead in score."""

    def work(start: int) -> Iterator[tuple[Answer, float]]:
        some = lots[start : start + TOGETHER]
        lists = roster.shortlists(some)
        return zip(_weigh(model, len(roster), some, lists), lists.leads.tolist(), strict=True)

    return [one for some in in_parallel(work, range(0, len(lots), TOGETHER)) for one in some]


def _weigh(model: Model, enrolled: int, lots: Sequence[Array], lists: Shortlists) -> list[Answer]:
    calibration, amount, rivals = model.calibration, amounts(lists.asked), rivals_of(lists)
    logits = choice_terms(lists) @ calibration.choice.astype(np.float64)
    among = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    if (odd := list(map(oddness, lots)) > calibration.odd_limit(amount)).any():
        # The cohort is no yardstick for odd writing. Only hands that are odd in the same way can be.
        rivals[odd] &= np.vecdot(oddities(lists.hands[odd]), oddities(lists.asked[odd, None])) > SAME_KIND
    odds = np.exp((presence_terms(lists, rivals, calibration.cohort) @ calibration.presence).clip(-30, 30))
    doubts = np.where(amount < SCRAP, "scrap", np.where(odd & ~rivals.any(axis=1), "odd", ""))
    cases = zip(lists.writers, among, odds.tolist(), doubts.tolist(), strict=True)
    return [_answer(*case, prior=max(1 / (enrolled + 1), LEAST_STRANGER)) for case in cases]


def _answer(writers: Sequence[str], among: Array, odds: float, doubt: str, prior: float) -> Answer:
    """From the chances `among` the writers, and the `odds` that the writing gives of its being by one."""
    best, stranger = float(among.max()), prior / (prior + (1 - prior) * odds)
    if doubt:
        # The calibration does not reach such ink, so no name may be likelier than not.
        stranger = max(stranger, 0.5)
    verdict: Verdict = "inconclusive"
    if not doubt and best * odds / (1 + odds) >= MATCH:
        verdict = "match"
    elif doubt != "scrap" and odds < 1 - MATCH and stranger > best * (1 - stranger):
        verdict = "none"
    cause = verdict if verdict != "inconclusive" else doubt or ("rival" if best < MATCH else "stranger")
    ranking = tuple(
        Candidate(writers[place], float(among[place] * (1 - stranger)))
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
    groups = [list(group) for _, group in groupby(range(len(lines)), lines.__getitem__)]
    answers = judge(model, roster, [*result.vectors[:, None], *(result.vectors[group] for group in groups)])
    writers = []
    for group, line in zip(groups, answers[len(lines) :], strict=True):
        of_line = {"match": line.ranking[0].writer, "none": None, "inconclusive": whole}[line.verdict]
        words = (answers[place] for place in group)
        writers += [word.ranking[0].writer if word.verdict == "match" else of_line for word in words]
    return writers
