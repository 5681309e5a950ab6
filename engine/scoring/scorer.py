"""The one log-likelihood ratio: how alike two templates are, weighed by the conditions of both.

A cosine is normalised against the nearest of a cohort, by their level as in AS-norm (Matějka et al. 2017)
and by their mean as in AD-norm (Cumani and Sarni 2023). The calibration's weights move with quality measures
(Ferrer et al. 2022). So for writing unlike any in the cohort, they pass to a distance that needs no cohort.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from engine.arrays import Array, dots
from engine.scoring.embeddings import LEADING, Template, unit

# The nearest cohort templates that a side is measured against.
NEIGHBOURS = 20
# A page's variation that more words never average out, beside `Template.noise`.
LASTING_NOISE = 0.01
NOVELTY_TERMS, ROWS_AT_ONCE = 10, 64


@dataclass(frozen=True, eq=False)
class Side:
    """Some templates as arrays, with what the cohort says of each."""

    vector: Array
    length: Array
    noise: Array
    capture: Array
    scarcity: Array
    """From 1 for no writing to 0 for plenty. It levels off, as words of one page are not independent."""
    level: Array
    """The mean cosine to the nearest of the cohort."""
    centred: Array
    """The vector less their mean, at unit length."""
    novelty: Array
    """The out-of-distribution score: the log odds that the fit saw no writing of this kind."""

    def __getitem__(self, index: object) -> "Side":
        return Side(*(array[index] for array in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Scorer:
    cohort: Array
    """(templates, DIMENSIONS): training writers of every set, under every capture."""
    novelty_weights: Array
    """Of `novelty_terms`."""
    weights: Array
    """Of the `terms`."""
    adapted_weights: Array
    """Of the `terms` with a gallery's own."""

    def llr(self, known: Side, asked: Side) -> Array:
        """(asked, known): natural logs. Swapping the sides transposes it."""
        blocks = (asked[start : start + ROWS_AT_ONCE] for start in range(0, len(asked.level), ROWS_AT_ONCE))
        return np.concatenate([terms(known, some) @ self.weights for some in blocks])

    def side(self, templates: Sequence[Template]) -> Side:
        fields = ("vector", "length", "noise", "capture", "amount")
        vector, length, noise, capture, amount = (
            np.array([getattr(one, f) for one in templates], "f4") for f in fields
        )
        nearest = np.argpartition(dots(vector, self.cohort), -min(NEIGHBOURS, len(self.cohort)))
        means = np.array([self.cohort[some].mean(axis=0) for some in nearest[:, -NEIGHBOURS:]])
        level = np.vecdot(vector, means)
        side = Side(
            vector, length, noise, capture, 1 / np.sqrt(1 + amount), level, unit(vector - means), 0 * level
        )
        return replace(side, novelty=novelty_terms(side) @ self.novelty_weights)


def terms(known: Side, asked: Side, picks: Array | None = None, own: Sequence[Array] = ()) -> Array:
    """(asked, known, terms), whose weighted sum is each pair's log ratio.

    `picks` (asked, some) limits each row to those of `known`, and `own` are a gallery's measures of them.
    """
    rows = np.arange(len(asked.level))[:, None]
    picks = np.arange(len(known.level))[None] if picks is None else picks

    def both(measure: str) -> tuple[Array, Array]:
        return getattr(known, measure)[picks], getattr(asked, measure)[:, None]

    cosine, (first, second) = (asked.vector @ known.vector.T)[rows, picks], both("length")
    noise = np.log(np.add(*both("noise")) + 2 * LASTING_NOISE)
    distance = np.log(np.maximum(first**2 + second**2 - 2 * first * second * cosine, LASTING_NOISE / 3))
    mismatch = np.log1p(np.square(np.subtract(*both("capture"))).mean(axis=-1))
    lengths, levels = np.log(first * second), np.add(*both("level"))
    anywhere = [np.ones_like(cosine), distance - noise, noise, lengths, levels, mismatch, *own]
    # Writing of a novel kind is all alike by its angles, so those count only for the familiar.
    angles = [cosine, (asked.centred @ known.centred.T)[rows, picks]]
    novel = (1 + np.tanh(np.add(*both("novelty")) / 4)) / 2
    amounts = [1, np.add(*both("scarcity")), np.multiply(*both("scarcity"))]
    products = [
        *product(anywhere + angles, [(1 - novel) * condition for condition in (*amounts, mismatch)]),
        *product(anywhere, [novel * condition for condition in amounts]),
    ]
    return np.stack([measure * condition for measure, condition in products], axis=-1)


def novelty_terms(side: Side) -> Array:
    """(templates, terms). Novel writing lies far from the cohort, where known hands hardly differ."""
    trailing = np.square(side.vector[:, LEADING:]).sum(axis=1) + 1e-6
    measures = [
        np.ones_like(trailing),
        side.level,
        *np.log([trailing, side.length, side.noise + LASTING_NOISE]),
    ]
    return np.stack([measure * scale for measure in measures for scale in (1, side.scarcity)], axis=-1)
