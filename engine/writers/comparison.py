"""Known against questioned writing, with no gallery: a likelihood ratio, and how far to trust it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Array
from engine.ink.read import Source
from engine.parallel import in_parallel
from engine.writers.answer import SCRAP
from engine.writers.exhibits import Exhibit, examine
from engine.writers.likeness import cohort_level, pair_score, pair_terms, scarcity, uniformity
from engine.writers.model import Model, default_model
from engine.writers.space import amounts, directions, hand, oddness

# The verbal scale of ENFSI's guideline for evaluative reporting (2015), by the least ratio of each step.
SCALE = ((1e4, "very strong"), (1e3, "strong"), (100, "moderately strong"), (10, "moderate"), (2, "weak"))
# The log10 ratio that writing outside the population can reach: weak support.
WEAK = 0.7
# The bound falls to that as oddness goes from the ordinary limit to this many times the limit.
QUITE_ODD = 1.15

NOT_FOR_COURT = "Inktrace is not validated for use in court."
ODD = (
    "The writing is unlike the reference population: it may be print, a scribble or another script. Being "
    "alike in that says nothing of the writer, so the support for one writer is limited."
)
LITTLE = "One side has less ink than a short word, which can support neither conclusion."
BOUNDED = "The ratio is at the limit of what the reference pairs can support."


@dataclass(frozen=True, eq=False)
class Comparison:
    """The ratio is P(score | one writer) / P(score | two writers).

    `same_scores` and `different_scores` are those of reference pairs with about as much writing. Among them,
    `false_support` of the different writers, and `false_rejection` of the same, got a ratio at least as
    strong as this one, the wrong way.
    """

    log10_lr: float
    statement: str
    score: float
    same_scores: Array = field(repr=False)
    different_scores: Array = field(repr=False)
    false_support: float
    false_rejection: float
    population: str
    caveats: tuple[str, ...]
    known_words: int
    questioned_words: int


def compare(known: Source | Iterable[Source], questioned: Source | Iterable[Source]) -> Comparison:
    """Each side is a file, folder, picture or list of them, taken as one hand."""
    return compare_exhibits(default_model(), examine(known), examine(questioned))


def compare_exhibits(model: Model, known: Sequence[Exhibit], questioned: Sequence[Exhibit]) -> Comparison:
    """Each page is embedded on its own, as in enrolment and in the dashboard."""
    first, second = (
        np.concatenate(list(in_parallel(embed, [page.inks for page in side if page.inks])))
        for embed, side in ((model.embed_known, known), (model.embed, questioned))
    )
    return compare_vectors(model, first, second)


def compare_vectors(model: Model, known: Array, questioned: Array) -> Comparison:
    calibration = model.calibration
    hands = np.stack([hand(known), hand(questioned)])
    first, second = directions(hands)
    levels = cohort_level(hands, calibration.cohort)
    levels += (1 - levels) * np.array([uniformity(known), uniformity(questioned)])
    score = pair_score(first @ second, *levels)
    unbounded = float(log10_ratios(model, score, *amounts(hands)))

    least, most = calibration.bounds.tolist()
    odd = max(np.array([oddness(known), oddness(questioned)]) / calibration.odd_limit(amounts(hands)))
    caveats = [NOT_FOR_COURT]
    if amounts(hands).min() < SCRAP:
        least = most = 0.0
        caveats.insert(0, LITTLE)
    elif odd > 1:
        most = float(np.interp(odd, [1, QUITE_ODD], [most, min(most, WEAK)]))
        caveats.insert(0, ODD)
    elif not least < unbounded < most:
        caveats.insert(0, BOUNDED)
    strength = min(max(unbounded, least), most)

    cell = np.abs(scarcity(calibration.reference_amounts) - scarcity(amounts(hands))).sum(axis=1).argmin()
    same, different = calibration.same_scores[cell], calibration.different_scores[cell]
    of_same, of_different = (
        log10_ratios(model, scores, *calibration.reference_amounts[cell]) for scores in (same, different)
    )
    return Comparison(
        log10_lr=strength,
        statement=statement(strength),
        score=float(score),
        same_scores=same,
        different_scores=different,
        false_support=float(np.mean(of_different >= abs(strength))),
        false_rejection=float(np.mean(of_same <= max(-abs(strength), calibration.bounds[0]))),
        population=calibration.population,
        caveats=tuple(caveats),
        known_words=len(known),
        questioned_words=len(questioned),
    )


def log10_ratios(model: Model, scores: Array, known_amounts: Array, asked_amounts: Array) -> Array:
    """Of pair scores, before any bound."""
    return np.asarray(pair_terms(scores, known_amounts, asked_amounts) @ model.calibration.pair / np.log(10))


def statement(log10_lr: float) -> str:
    step = next((words for least, words in SCALE if 10 ** abs(log10_lr) >= least), None)
    if step is None:
        return "The writing supports neither one writer nor two."
    if log10_lr > 0:
        return f"The writing gives {step} support for one writer rather than two."
    return f"The writing gives {step} support for two writers rather than one."


def meaning(comparison: Comparison) -> str:
    """What the ratio says, and what it does not: it is often misread as the odds of one writer."""
    favoured, other = ("one person", "two people")[:: 1 if comparison.log10_lr >= 0 else -1]
    odds = "about as" if ratio(comparison) < 1.5 else f"about {ratio(comparison):,.8g} times as"
    return (
        f"These findings are {odds} probable if {favoured} wrote the two sides as if {other} did. That is "
        "the weight of this evidence, not the probability that the writer is the same."
    )


def ratio(comparison: Comparison) -> float:
    """The likelihood ratio or its inverse, whichever is larger, to two figures."""
    return float(f"{10 ** abs(comparison.log10_lr):.2g}")


def score_histograms(comparison: Comparison, bins: int = 40) -> tuple[Array, Array, Array]:
    """Bin edges that take in this case, and the shares of same-writer and different-writer pairs."""
    both = comparison.same_scores, comparison.different_scores
    ends = [comparison.score, *(end for scores in both for end in np.quantile(scores, [0.002, 0.998]))]
    margin = 0.03 * np.ptp(ends)
    edges = np.linspace(min(ends) - margin, max(ends) + margin, bins + 1)
    same, different = (np.histogram(scores, edges)[0] / len(scores) for scores in both)
    return edges, same, different
