"""The terms that calibration weighs: how much nearer two lots of writing are to each other than to others.

Likeness alone proves little, since all Arabic, or all print, is alike. So every term is a ratio of
distances, with a cohort of other hands, or the gallery's own rivals, as the yardstick.
"""

import numpy as np

from engine.arrays import Array, dots
from engine.writers.ranking import Shortlists
from engine.writers.space import amounts, directions

# The yardstick is the mean of this many nearest cohort hands, or the median of as many rivals.
NEIGHBOURS = 8
# One less the mean cosine between a page's words: nearly all development pages are above this.
ORDINARY_SPREAD = 0.75


def nearness(cosines: Array) -> Array:
    """Minus the log of a squared distance. A difference of two is the same on any scale."""
    return np.asarray(-np.log(np.maximum(1 - cosines, 1e-3)))


def cohort_level(hands: Array, cohort: Array) -> Array:
    """(hands,): each hand's cosine to its nearest neighbours in the cohort (directions)."""
    return np.asarray(np.sort(dots(directions(hands), cohort))[:, -NEIGHBOURS:].mean(axis=1))


def uniformity(vectors: Array) -> float:
    """From 0 to 1: how much more alike these words are than the varied words of an ordinary hand.

    What they all share, be it a font, a script or one repeated word, draws any other such writing nearer too.
    """
    count, total = len(vectors), directions(vectors).sum(axis=0)
    spread = 1 - (total @ total - count) / (count * (count - 1)) if count > 1 else 1
    return float(1 - np.clip(spread / ORDINARY_SPREAD, 0, 1) ** 1.5)


def scarcity(amount: Array) -> Array:
    """From 1 for no writing to 0 for plenty. It levels off, as words of one page are not independent."""
    return np.asarray(1 / np.sqrt(1 + amount))


def by_amounts(terms: list[Array], first: Array, second: Array) -> Array:
    """(..., 4 * terms): each term, and its products with the scarcity of one side, the other and both."""
    one, other = scarcity(first)[..., None], scarcity(second)[..., None]
    factors = np.where([0, 1, 0, 1], one, 1) * np.where([0, 0, 1, 1], other, 1)
    return np.concatenate([term[..., None] * factors for term in terms], axis=-1)


def pair_score(cosines: Array, first_level: Array, second_level: Array) -> Array:
    """Above 0, two hands are nearer to each other than to their neighbours."""
    return np.asarray(nearness(cosines) - (nearness(first_level) + nearness(second_level)) / 2)


def pair_terms(scores: Array, known_amounts: Array, asked_amounts: Array) -> Array:
    """For the log odds that two lots of writing share a writer."""
    return by_amounts([np.ones_like(scores), scores], known_amounts, asked_amounts)


def choice_terms(lists: Shortlists) -> Array:
    """(lots, writers, terms), for the log odds among the enrolled writers."""
    close = nearness(lists.scores)
    lead = close - close[:, close.shape[1] // 2, None]
    terms = by_amounts([np.ones_like(lead), lead], amounts(lists.hands), amounts(lists.asked)[:, None])
    return np.concatenate([terms, lead[..., None] * lists.taught], axis=-1)


def rivals_of(lists: Shortlists) -> Array:
    """(lots, writers): true for every hand but the first."""
    return np.tile(np.arange(lists.scores.shape[1]) > 0, (len(lists.scores), 1))


def presence_terms(lists: Shortlists, rivals: Array, cohort: Array) -> Array:
    """(lots, terms), for the log odds that the writer is enrolled at all. Only `rivals` are a yardstick."""
    pairs = np.stack([lists.asked, lists.hands[:, 0]], axis=1)
    cosines = directions(pairs) @ directions(lists.hands).mT
    levels = cohort_level(pairs.reshape(2 * len(pairs), -1), cohort).reshape(-1, 2)
    levels = nearness(np.maximum(levels, _median(cosines, rivals & (rivals.cumsum(axis=1) <= NEIGHBOURS))))
    plain = nearness(cosines[:, 0, 0]) - levels.T
    close = nearness(lists.scores[:, 0]) - levels[:, 0]
    ones = np.ones_like(close)
    terms = by_amounts([ones, *plain, close], amounts(pairs[:, 1]), amounts(lists.asked))
    return np.column_stack([terms, ones * np.log(rivals.shape[1]), ones * lists.taught, close * lists.taught])


def _median(cosines: Array, counted: Array) -> Array:
    """Over the writers of (lots, 2, writers) who are `counted` (lots, writers), or -1 where none is."""
    falling = np.sort(np.where(counted[:, None], cosines, -1))[..., ::-1]
    lots, counts = np.arange(len(counted)), counted.sum(axis=1)
    return np.asarray((falling[lots, :, counts // 2] + falling[lots, :, (counts - 1) // 2]) / 2)
