"""Every hand against every other: for grouping pages, and for finding writers who are easily confused."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.writers.comparison import log10_ratios
from engine.writers.likeness import cohort_level, pair_score
from engine.writers.model import Model
from engine.writers.ranking import Roster
from engine.writers.space import LEADING, amounts, directions, hand, oddness, unit

# A distance is this, less the log10 likelihood ratio. Groups join while the mean ratio is above 100,
# which grouped the development writers' pages best.
NEAREST = 6.0
SAME_HAND = NEAREST - 2
ROWS_AT_ONCE = 256
# Another hand lies at least this many times as far from a page as its two halves do from each other.
OWN_SPREAD = 1.5


@dataclass(frozen=True)
class Confusion:
    """Two enrolled writers, with the log10 likelihood ratio that they are one."""

    first: str
    second: str
    likeness: float


def hand_distances(model: Model, pages: Sequence[Array]) -> Array:
    """(pages, pages), from the vectors of each page's words."""
    hands = np.stack([hand(page) for page in pages])
    levels = _levels(
        model,
        hands,
        np.array([oddness(page) for page in pages]),
        np.array([_ceiling(page) for page in pages]),
    )
    points, ratios = directions(hands), np.empty((len(hands), len(hands)), np.float32)
    for rows in _blocks(len(hands)):
        scores = pair_score(points[rows] @ points.T, levels[rows, None], levels)
        ratios[rows] = log10_ratios(model, scores, amounts(hands)[rows, None], amounts(hands))
    distances = (NEAREST - (ratios + ratios.T) / 2).clip(0)
    np.fill_diagonal(distances, 0)
    return np.asarray(distances)


def hand_tree(distances: Array) -> Array:
    """SciPy's linkage (pages - 1, 4). By average, so that one odd page can't chain two hands together."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    if len(distances) < 2:
        return np.zeros((0, 4))
    return np.asarray(linkage(squareform(distances, checks=False), "average"))


def cut_tree(tree: Array, cut: float) -> list[int]:
    """Each page's group, numbered from 1, the largest first."""
    from scipy.cluster.hierarchy import fcluster

    labels = fcluster(tree, cut, "distance").tolist() if len(tree) else [1]
    numbers = {label: number for number, (label, _) in enumerate(Counter(labels).most_common(), 1)}
    return [numbers[label] for label in labels]


def confusions(model: Model, roster: Roster) -> list[Confusion]:
    """Writers who are more like their nearest neighbour than two people usually are, most alike first."""
    known = roster.known()
    if len(known) < 2:
        return []
    names, hands = list(known), np.stack([one.hand for one in known.values()])
    leading = unit(hands[:, :LEADING])
    pairs = set()
    for rows in _blocks(len(hands)):
        cosines = leading[rows] @ leading.T
        np.fill_diagonal(cosines[:, rows], -1)
        pairs |= {(min(pair), max(pair)) for pair in enumerate(cosines.argmax(axis=1).tolist(), rows.start)}
    first, second = np.array(sorted(pairs)).T
    levels = _levels(model, hands, np.array([one.oddness for one in known.values()]), np.ones(len(known)))
    cosines = np.vecdot(directions(hands[first]), directions(hands[second]))
    scores = pair_score(cosines, levels[first], levels[second])
    ratios = log10_ratios(model, scores, amounts(hands)[first], amounts(hands)[second])
    order = [place for place in np.argsort(-ratios) if ratios[place] > 0]
    return [Confusion(names[first[at]], names[second[at]], float(ratios[at])) for at in order]


def _levels(model: Model, hands: Array, odd: Array, ceilings: Array) -> Array:
    """Each hand's yardstick. The cohort is none for odd writing, which is measured against its own kind."""
    levels = cohort_level(hands, model.calibration.cohort)
    strange = np.flatnonzero(odd > model.calibration.odd_limit(amounts(hands)))
    if len(strange) > 2:
        points = directions(hands[strange])
        # The lower quartile is another writer even where one hand wrote most of the pages.
        of_kind = np.quantile(points @ points[:ROWS_AT_ONCE].T, 0.25, axis=1)
        levels[strange] = np.maximum(levels[strange], np.minimum(of_kind, ceilings[strange]))
    return levels


def _ceiling(page: Array) -> float:
    """The highest yardstick. Were one hand to write every page, each would otherwise be its own rival."""
    if len(page) < 2:
        return 1.0
    return 1 - OWN_SPREAD * (1 - float(directions(hand(page[::2])) @ directions(hand(page[1::2]))))


def _blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + ROWS_AT_ONCE) for start in range(0, count, ROWS_AT_ONCE))
