"""Pairs by known writers. They bound every stated ratio, and give the error rates that stand beside it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Array


@dataclass(frozen=True, eq=False)
class Reference:
    """Log10 ratios (cells, pairs) of one writer and of two. A cell's pairs have about as much writing."""

    same: Array
    different: Array
    edges: Array
    """(cells - 1,): between the cells, in the sum of the two sides' scarcity."""
    counts: Array
    """(2,): the writers, and the pairs of writers, that all these come from."""

    def cell(self, scarcity: Array) -> Array:
        return np.asarray(self.edges.searchsorted(scarcity))

    def bounded(self, log10_lr: Array, scarcity: Array) -> Array:
        cells = self.cell(scarcity)
        return np.asarray(log10_lr.clip(self.bounds[cells, 0], self.bounds[cells, 1]))

    @cached_property
    def bounds(self) -> Array:
        """(cells, 2): the least and the greatest log10 ratio."""
        writers, pairs = self.counts
        cells = zip(self.same, self.different, strict=True)
        return np.array(
            [(-_most(-two, -one, writers), _most(one, two, pairs)) for one, two in cells], np.float32
        )


def _most(right: Array, wrong: Array, independent: float) -> float:
    """The strongest ratio up to which the pairs bear every ratio out, had one more been wrong.

    Those that reach a ratio must be at least that many times as common among the `right` pairs as among the
    `wrong` ones. This is the empirical bound of Vergeer et al. (2016).
    """
    steps = np.arange(0, 6, 0.05)
    reached, misled = ((pairs >= steps[:, None]).mean(axis=1) for pairs in (right, wrong))
    borne = reached >= 10**steps * (misled + 1 / min(independent, len(wrong)))
    return float(steps[max(0, borne.argmin() - 1)])
