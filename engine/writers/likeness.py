"""The terms that calibration weighs: how much nearer two lots of writing are to each other than to others.

Likeness alone proves little, since all Arabic, or all print, is alike. So every term is a ratio of
distances, with a cohort of other hands, or the gallery's own rivals, as the yardstick.
"""

import numpy as np

from engine.arrays import Array
from engine.writers.ranking import Shortlist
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
    return np.asarray(np.sort(directions(hands) @ cohort.T)[..., -NEIGHBOURS:].mean(axis=-1))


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
    one, other = scarcity(first), scarcity(second)
    products = [term * factor for term in terms for factor in (1, one, other, one * other)]
    return np.stack(np.broadcast_arrays(*products), axis=-1)


def pair_score(cosines: Array, first_level: Array, second_level: Array) -> Array:
    """Above 0, two hands are nearer to each other than to their neighbours."""
    return np.asarray(nearness(cosines) - (nearness(first_level) + nearness(second_level)) / 2)


def pair_terms(scores: Array, known_amounts: Array, asked_amounts: Array) -> Array:
    """For the log odds that two lots of writing share a writer."""
    return by_amounts([np.ones_like(scores), scores], known_amounts, asked_amounts)


def choice_terms(asked: Array, shortlist: Shortlist) -> Array:
    """(shortlist, terms), for the log odds among the enrolled writers."""
    lead = nearness(shortlist.scores) - nearness(shortlist.scores[len(shortlist.scores) // 2])
    terms = by_amounts([np.ones_like(lead), lead], amounts(shortlist.hands), amounts(asked))
    return np.column_stack([terms, lead * shortlist.taught])


def presence_terms(asked: Array, shortlist: Shortlist, rivals: Array, cohort: Array) -> Array:
    """(terms,), for the log odds that the writer is enrolled at all. `rivals` are hands after the first."""
    pair = np.stack([asked, shortlist.hands[0]])
    # BLAS takes three times as long over two rows at once as over each in turn.
    level = np.array([cohort_level(one, cohort) for one in pair])
    if len(rivals):
        level = np.maximum(level, np.median(directions(pair) @ directions(rivals[:NEIGHBOURS]).T, axis=1))
    first, second = directions(pair)
    plain = nearness(first @ second) - nearness(level)
    close = nearness(shortlist.scores[0]) - nearness(level[0])
    terms = by_amounts([np.ones_like(close), plain[0], plain[1], close], amounts(pair[1]), amounts(asked))
    return np.append(terms, [np.log(len(shortlist.writers)), shortlist.taught, close * shortlist.taught])
