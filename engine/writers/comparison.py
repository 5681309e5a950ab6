"""Known against questioned writing: one likelihood ratio, and how far to trust it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Array
from engine.errors import InktraceError
from engine.ink.read import Source
from engine.scoring.copies import sameness
from engine.scoring.embeddings import Template, template
from engine.scoring.index import RIVALS, Adaptation
from engine.scoring.model import Model, default_model
from engine.writers.answer import SCRAP
from engine.writers.exhibits import examine, side_of

if TYPE_CHECKING:  # Studies compare on hosts that have no DuckDB.
    from engine.writers.gallery import Gallery

# The verbal scale of ENFSI's guideline for evaluative reporting (2015), by the least ratio of each step.
SCALE = ((1e4, "very strong"), (1e3, "strong"), (100, "moderately strong"), (10, "moderate"), (2, "weak"))
# A copy is cut into words a little differently, so this share of one side's ink on the other is all of it.
SHARED_INK = 1 / 3

NOT_FOR_COURT = "Inktrace is not validated for use in court."
SAME_WRITING = "The two sides hold the same writing, or a copy of it, so there is nothing to weigh."
REPEATED = "Some questioned words are copies of known ones, and were left out."
NOVELTY = (
    "The writing is unlike the reference population's: it may be another script, a font or a scribble. The "
    "ratio allows for that. A gallery of such hands, named as the population, would allow for it better."
)
LITTLE = "One side has less ink than a short word, which can support neither conclusion."
BOUNDED = "The ratio is at the limit of what the reference pairs can support."


@dataclass(frozen=True, eq=False)
class Comparison:
    """The ratio is P(findings | one writer) / P(findings | two writers). `score` is its log before any bound.

    `same_scores` and `different_scores` are those of reference pairs with about as much writing. Among them,
    `false_support` of the different writers, and `false_rejection` of the same, got a ratio at least as
    strong as this one, the wrong way. Each counts this case as one more, so that neither is ever 0.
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
    same_writing: bool


def compare(
    known: Source | Iterable[Source],
    questioned: Source | Iterable[Source],
    population: "Gallery | None" = None,
) -> Comparison:
    """Each side is a file, folder, picture or list of them, taken as one hand.

    The writers of a `population` stand for those who could otherwise have written the questioned side.
    """
    model = default_model()
    first, second = (side_of(model, examine(side)).vectors for side in (known, questioned))
    return compare_vectors(model, first, second, population)


def compare_vectors(
    model: Model, known: Array, questioned: Array, population: "Gallery | None" = None
) -> Comparison:
    scorer, reference = model.backend.scorer, model.backend.reference
    copied, same_writing = _copied(known, questioned)
    asked = questioned if same_writing else questioned[~copied]
    first, second = template(known), template(asked)
    both = scorer.side([first, second])
    llr = _among(model, population, first, second) if population else scorer.llr(both[:1], both[1:]).item()
    score = llr / np.log(10)
    little = min(first.amount, second.amount) < SCRAP
    strength = (
        0.0 if little or same_writing else float(reference.bounded(np.asarray(score), both.scarcity.sum()))
    )
    caveats = {
        LITTLE: little,
        REPEATED: len(asked) < len(questioned),
        NOVELTY: both.novelty.min() > 0 and not population,
        BOUNDED: 0 < abs(strength) < abs(score),
    }
    cell = reference.cell(both.scarcity.sum())
    same, different = reference.same[cell], reference.different[cell]
    least, most = reference.bounds[cell]
    return Comparison(
        log10_lr=strength,
        statement=SAME_WRITING if same_writing else statement(strength),
        score=float(score) if strength else 0.0,
        same_scores=same,
        different_scores=different,
        false_support=float(np.append(different >= min(abs(strength), most), True).mean()),
        false_rejection=float(np.append(same <= max(-abs(strength), least), True).mean()),
        population=_population(model, population),
        caveats=(*(text for text, holds in caveats.items() if holds and not same_writing), NOT_FOR_COURT),
        known_words=len(known),
        questioned_words=len(asked),
        same_writing=same_writing,
    )


def _copied(known: Array, questioned: Array) -> tuple[Array, bool]:
    """Which questioned words are known ones again, and whether that makes the two sides one writing."""
    blocks = np.array_split(questioned["shape"], len(questioned) // 500 + 1)
    copied = np.concatenate([sameness(block, known["shape"]).max(axis=1) > 0.5 for block in blocks])
    smaller = min(known["amount"].sum(), questioned["amount"].sum())
    return copied, bool(questioned["amount"][copied].sum() >= SHARED_INK * smaller)


def _among(model: Model, population: "Gallery", known: Template, asked: Template) -> float:
    """The ratio that identification would give the known writer, were they enrolled in this gallery."""
    others = population.roster.templates()
    if len(others) < RIVALS:
        raise InktraceError(
            f"A population needs {RIVALS} writers or more, and {population.name} has {len(others)}."
        )
    scorer = model.backend.scorer
    lists = Adaptation(others | {"": known}).shortlists(scorer, [asked], last="")  # No writer has that name.
    return float(lists.terms[0, -1] @ scorer.adapted_weights)


def _population(model: Model, gallery: "Gallery | None") -> str:
    if gallery is None:
        return f"Inktrace's own population. {model.backend.population}"
    return (
        f"The {len(gallery.roster):,} writers of the gallery “{gallery.name}”, to whom it was adapted. "
        f"Its bounds and error rates are from Inktrace's own population. {model.backend.population}"
    )


def statement(log10_lr: float) -> str:
    step = next((words for least, words in SCALE if _printed(log10_lr) >= least), None)
    if step is None:
        return "The writing supports neither one writer nor two."
    if log10_lr > 0:
        return f"The writing gives {step} support for one writer rather than two."
    return f"The writing gives {step} support for two writers rather than one."


def meaning(comparison: Comparison) -> str:
    """What the ratio says, and what it does not: it is often misread as the odds of one writer."""
    if comparison.same_writing:
        return "Writing is always like itself. Bring a different piece of writing for one of the sides."
    favoured, other = ("one person", "two people")[:: 1 if comparison.log10_lr >= 0 else -1]
    odds = "about as" if ratio(comparison) < 1.5 else f"about {ratio(comparison):,.8g} times as"
    return (
        f"These findings are {odds} probable if {favoured} wrote the two sides as if {other} did. That is "
        "the weight of this evidence, not the probability that the writer is the same."
    )


def ratio(comparison: Comparison) -> float:
    """The likelihood ratio or its inverse, whichever is larger, to two figures."""
    return _printed(comparison.log10_lr)


def _printed(log10_lr: float) -> float:
    return float(f"{10 ** abs(log10_lr):.2g}")


def score_histograms(comparison: Comparison, bins: int = 40) -> tuple[Array, Array, Array]:
    """Bin edges that take in this case, and the shares of same-writer and different-writer pairs."""
    both = comparison.same_scores, comparison.different_scores
    ends = [comparison.score, *(end for scores in both for end in np.quantile(scores, [0.002, 0.998]))]
    margin = 0.03 * np.ptp(ends)
    edges = np.linspace(min(ends) - margin, max(ends) + margin, bins + 1)
    same, different = (np.histogram(scores, edges)[0] / len(scores) for scores in both)
    return edges, same, different
