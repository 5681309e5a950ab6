"""From a similarity matrix to a tree, with support on its branches."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy

from engine.arrays import Array
from engine.numerals.settings import Linkage
from engine.numerals.similarity import square


@dataclass(frozen=True)
class Clade:
    """Two branches that meet. Nodes are numbered as in SciPy: the leaves, and then the clades.

    The supports are the shares of bootstrap trees that hold exactly these leaves as a clade.
    """

    children: tuple[int, int]
    leaves: tuple[int, ...]
    similarity: float
    image_support: float
    digit_support: float

    @property
    def supports(self) -> str:
        """`98/71`: in percent, over images and over digits."""
        return f"{100 * self.image_support:.0f}/{100 * self.digit_support:.0f}"


@dataclass(frozen=True, eq=False)
class Tree:
    """`clades` come in the order in which they form, so the root is last.

    `joined` is (leaves, leaves): the similarity at which each two meet. `cophenetic` is its correlation
    with the matrix, or None where that is undefined, as with two leaves.
    """

    clades: tuple[Clade, ...]
    joined: Array
    cophenetic: float | None

    @property
    def order(self) -> tuple[int, ...]:
        """The leaves from top to bottom."""
        return self.clades[-1].leaves

    def leaves_under(self, node: int) -> tuple[int, ...]:
        return (node,) if node < len(self.order) else self.clades[node - len(self.order)].leaves

    def meeting(self, first: int, second: int) -> Clade:
        """The smallest clade that holds two leaves."""
        return next(clade for clade in self.clades if first in clade.leaves and second in clade.leaves)

    def cut(self, clusters: int) -> list[tuple[int, ...]]:
        """The leaves in that many clusters, from top to bottom."""
        nodes = set(range(len(self.order)))
        for node, clade in enumerate(self.clades[: len(self.order) - clusters], len(self.order)):
            nodes = nodes - set(clade.children) | {node}
        return sorted(map(self.leaves_under, nodes), key=lambda leaves: self.order.index(leaves[0]))


def grow(similarity: Array, linkage: Linkage, by_images: Array, by_digits: Array) -> Tree:
    """Cluster a square matrix, and count its clades in two (replicates, leaves, leaves) bootstraps.

    Averaging 1 - similarity merges in the same order as averaging similarity, the paper's eq. 1.
    """
    upper = np.triu_indices(len(similarity), 1)
    distances = 1 - fill_gaps(similarity)[upper]
    merges = hierarchy.linkage(distances, linkage, optimal_ordering=True)
    # A replicate that drew no digit of some pair says nothing new about it.
    replicates = (1 - bootstrap[:, *upper] for bootstrap in (by_images, by_digits))
    images, digits = (_shares(np.where(np.isnan(each), distances, each), linkage) for each in replicates)
    leaves: list[tuple[int, ...]] = [(leaf,) for leaf in range(len(similarity))]
    clades = []
    for (left, right, distance, _), members in zip(merges, _members(merges), strict=True):
        leaves.append(leaves[int(left)] + leaves[int(right)])
        support = images.get(members, 0.0), digits.get(members, 0.0)
        clades.append(Clade((int(left), int(right)), leaves[-1], float(1 - distance), *support))
    heights = hierarchy.cophenet(merges)
    fit = float(np.corrcoef(heights, distances)[0, 1]) if np.ptp(heights) else None
    return Tree(tuple(clades), 1 - square(heights, len(similarity)), fit)


def fill_gaps(similarity: Array) -> Array:
    """Two leaves that share no digit are taken to be as alike as both are to some third."""
    known = np.nan_to_num(similarity, nan=np.nanmin(similarity))
    return np.where(np.isnan(similarity), np.minimum(known[:, None], known[None]).max(2), similarity)


def _members(merges: Array) -> list[int]:
    """Each clade's leaves, as the bits of a number."""
    nodes = [1 << leaf for leaf in range(len(merges) + 1)]
    for left, right in merges[:, :2].astype(int).tolist():
        nodes.append(nodes[left] | nodes[right])
    return nodes[len(merges) + 1 :]


def _shares(replicates: Array, linkage: Linkage) -> dict[int, float]:
    seen = Counter(
        clade for distances in replicates for clade in _members(hierarchy.linkage(distances, linkage))
    )
    return {clade: times / len(replicates) for clade, times in seen.items()}


def newick(tree: Tree, labels: Sequence[str], typeset: Sequence[bool]) -> str:
    """The path between two leaves is 1 less the similarity at which they meet.

    A clade is labelled with its support in percent, as images/digits. A comment marks typeset leaves.
    """
    texts = [_quoted(label) + "[typeset]" * marked for label, marked in zip(labels, typeset, strict=True)]
    heights = [0.0] * len(labels)
    for clade in tree.clades:
        heights.append(max(1 - clade.similarity, 0) / 2)
        branches = ",".join(f"{texts[child]}:{heights[-1] - heights[child]:.6f}" for child in clade.children)
        texts.append(f"({branches}){'' if clade is tree.clades[-1] else clade.supports}")
    return texts[-1] + ";"


def _quoted(label: str) -> str:
    """Outside quotes, Newick reads an underscore as a space, and much else as syntax."""
    return label if re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", label) else "'" + label.replace("'", "''") + "'"
