"""Identification: a softmax over a row of ratios and a stranger. The verdict reads the same probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Array, Ink
from engine.ink.writing import Writing
from engine.parallel import in_parallel
from engine.scoring.embeddings import template
from engine.scoring.features import FEW
from engine.scoring.index import Index
from engine.scoring.model import Model

Verdict = Literal["match", "inconclusive", "none"]

RANKED = 10
# The prior: a stranger is as likely as any one enrolled writer, and at least this likely.
LEAST_STRANGER = 0.1
# The probability that a writer needs for `match`, and a stranger for `none`.
MATCH, NONE = 0.99, 2 / 3
# In typical words. Less than this is a dot, a dash or a single stroke.
SCRAP = 0.25
# Words whose first writer is not this many times as probable as the second are read again, with more care.
CLOSE_CALL = 8
# So many probes are scored at once.
TOGETHER = 48

_REASONS = {
    "match": "The writing fits this hand far better than any other, enrolled or not.",
    "none": "The writing is more like a stranger's than like any enrolled hand.",
    "scrap": "There is too little ink to show a hand. Try a whole word or more.",
    "rival": "More than one enrolled hand fits. More writing would help to tell them apart.",
    "stranger": "One hand fits best, but someone who is not enrolled could have written it. More writing, "
    "here or in the gallery, would help.",
    "unclear": "No enrolled hand fits well, and it may be by someone else. More writing would help.",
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

    @property
    def likeliest(self) -> Candidate | None:
        """The first writer, unless a stranger is at least as probable."""
        return self.ranking[0] if self.ranking and self.ranking[0].probability > self.stranger else None


@dataclass(frozen=True)
class Identification(Answer):
    """An answer with what it was made from. `vectors` has an embedding for each word of the `writings`."""

    writings: tuple[Writing, ...]
    vectors: Array

    def __repr__(self) -> str:
        return f"Identification(verdict={self.verdict!r}, ranking={self.ranking!r})"


def identify(
    model: Model, index: Index, writings: Sequence[Writing], quick: Array | None = None
) -> Identification:
    """Who wrote these, taken as one hand. `quick` are their words' quick embeddings, if those are at hand."""
    inks = [word.ink for writing in writings for word in writing.words]
    [(answer, vectors)] = attribute(model, index, [inks], None if quick is None else [quick])
    return Identification(**vars(answer), writings=tuple(writings), vectors=vectors)


def attribute(
    model: Model, index: Index, probes: Sequence[Sequence[Ink]], quick: Sequence[Array] | None = None
) -> list[tuple[Answer, Array]]:
    """For each probe, which is one hand's words, the answer and the embeddings that it rests on."""
    if quick is None:
        together = (
            model.embed([ink for probe in probes for ink in probe], quick=True) if probes else np.empty(0)
        )
        quick = np.split(together, np.cumsum([len(probe) for probe in probes], dtype=int))[:-1]
    results = list(zip(judge(model, index, quick), quick, strict=True))
    close = [place for place, (answer, words) in enumerate(results) if len(words) <= FEW and is_close(answer)]
    careful = list(in_parallel(model.embed, [probes[place] for place in close]))
    for place, answer, words in zip(close, judge(model, index, careful), careful, strict=True):
        results[place] = answer, words
    return results


def is_close(answer: Answer) -> bool:
    first, *others = answer.ranking
    return bool(others) and first.probability < CLOSE_CALL * others[0].probability


def judge(model: Model, index: Index, probes: Sequence[Array]) -> list[Answer]:
    """The answer for each probe's embeddings, as they are."""

    def work(start: int) -> list[Answer]:
        templates, scorer = list(map(template, probes[start : start + TOGETHER])), model.backend.scorer
        lists = index.adaptation().shortlists(scorer, templates)
        rows = zip(lists.writers, lists.terms @ scorer.adapted_weights, templates, strict=True)
        return [posterior(writers, ratios, len(index), one.amount < SCRAP) for writers, ratios, one in rows]

    return [answer for some in in_parallel(work, range(0, len(probes), TOGETHER)) for answer in some]


def posterior(writers: Sequence[str], ratios: Array, enrolled: int, scrap: bool = False) -> Answer:
    """From the natural log likelihood `ratios` of some of the `enrolled` writers. The others' count as 0."""
    prior = max(1 / (enrolled + 1), LEAST_STRANGER)
    logits = ratios.astype(float) + np.log((1 - prior) / prior / enrolled)
    if scrap:  # The calibration does not reach such ink, so no name may be likelier than a stranger.
        logits -= max(0, logits.max() + 1e-6)
    stranger = float(np.exp(-np.logaddexp.reduce([0, *logits])))
    chances = np.exp(logits - np.logaddexp.reduce([0, *logits]))
    ranking = tuple(Candidate(writers[at], float(chances[at])) for at in np.argsort(-logits)[:RANKED])
    best = ranking[0].probability
    verdict: Verdict = (
        "match" if best >= MATCH else "none" if stranger >= NONE and not scrap else "inconclusive"
    )
    doubt = "unclear" if stranger >= best else "rival" if 1 - best > 2 * stranger else "stranger"
    return Answer(
        verdict,
        ranking,
        stranger,
        _REASONS["scrap" if scrap else doubt if verdict == "inconclusive" else verdict],
    )
