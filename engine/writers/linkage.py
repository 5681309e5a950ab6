"""Every hand against every other: for grouping pages, and for finding writers who are easily confused."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.scoring.embeddings import LEADING, Template, unit
from engine.scoring.index import Index
from engine.scoring.model import Model

# A distance is this, less the log10 likelihood ratio. No bound on a ratio reaches it.
NEAREST = 6.0
# Groups are joined on several pairs' evidence, so their mean log10 ratio may be this much below what one
# pair needs. That grouped the development writers best.
SEVERAL_PAIRS = 0.75
ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Confusion:
    """Two enrolled writers, with the log10 likelihood ratio that they are one."""

    first: str
    second: str
    likeness: float


def hand_distances(model: Model, templates: Sequence[Template]) -> Array:
    """(templates, templates), from the very ratios that a comparison gives."""
    distances = NEAREST - model.backend.log10_lr(templates, templates)
    np.fill_diagonal(distances, 0)
    return np.asarray((distances + distances.T) / 2)


def even_odds(distances: Array) -> float:
    """The distance at which two groups of these pages are as likely as not to share a writer.

    That depends on the share of pages' pairs that do, which expectation-maximisation finds from the ratios.
    """
    counts, edges = np.histogram(distances[~np.eye(len(distances), dtype=bool)], 120, (0, 2 * NEAREST))
    ratios, share = 10 ** (NEAREST - (edges[1:] + edges[:-1]) / 2), 0.5
    for _ in range(50):
        # Two made-up pairs, one of each kind, keep a few pages from settling it alone.
        share = (counts @ (share * ratios / (share * ratios + 1 - share)) + 2) / (counts.sum() + 4)
    # Most pairs by one writer is no reason to join pages that the evidence parts.
    return float(NEAREST + min(0, np.log10(share / (1 - share)) + SEVERAL_PAIRS))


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


def confusions(model: Model, index: Index) -> list[Confusion]:
    """Writers whose ratio against their nearest neighbour supports one writer, most alike first."""
    known = index.templates()
    if len(known) < 2:
        return []
    names, templates = list(known), list(known.values())
    leading = unit(np.array([one.vector[:LEADING] for one in templates]))
    found: dict[tuple[int, ...], float] = {}
    for start in range(0, len(names), ROWS_AT_ONCE):
        cosines = leading[start : start + ROWS_AT_ONCE] @ leading.T
        np.fill_diagonal(cosines[:, start:], -1)
        nearest = cosines.argmax(axis=1).tolist()
        ratios = model.backend.log10_lr([templates[at] for at in nearest], templates[start:][: len(nearest)])
        pairs = (tuple(sorted(pair)) for pair in enumerate(nearest, start))
        found |= dict(zip(pairs, ratios.diagonal().tolist(), strict=True))
    ranked = sorted(found.items(), key=lambda item: -item[1])
    return [Confusion(names[first], names[second], ratio) for (first, second), ratio in ranked if ratio > 0]
