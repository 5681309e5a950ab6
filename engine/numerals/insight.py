"""Closer looks at an atlas: why two groups are alike, how sampling settles, a flat map, a second tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.numerals.atlas import Atlas, Sampling
from engine.numerals.similarity import over_digits, square, standard_error
from engine.numerals.tree import fill_gaps


@dataclass(frozen=True)
class Likeness:
    """Two leaves, or the two sides of a clade. `by_digit` holds the digits that both sides have."""

    similarity: float
    by_digit: dict[int, float]

    @property
    def ranked(self) -> list[int]:
        """The digits from most to least alike."""
        return sorted(self.by_digit, key=self.by_digit.__getitem__, reverse=True)


def explain(atlas: Atlas, first: Sequence[int], second: Sequence[int]) -> Likeness:
    """Means over every leaf of one side with every leaf of the other (the paper's eq. 1)."""
    across = atlas.by_digit[:, first][:, :, second]
    by_digit = {
        digit: float(np.nanmean(cells))
        for digit, cells in zip(atlas.settings.digits, across, strict=True)
        if np.isfinite(cells).any()
    }
    return Likeness(float(np.nanmean(over_digits(across))) if by_digit else np.nan, by_digit)


@dataclass(frozen=True)
class Convergence:
    """At each number of `pairs`: one cell's `estimate` and its standard `error`; and over all cells, the
    root mean square of how far they `missed` the exact mean, and of their `expected` standard errors."""

    pairs: Array
    estimate: Array
    error: Array
    missed: Array
    expected: Array


def converge(sampling: Sampling, first: int, second: int) -> Convergence:
    count = len(sampling.exact)
    pairs = np.unique(np.geomspace(2, len(sampling.scores), 24).round().astype(int))
    estimates = over_digits(square(np.stack([sampling.scores[:n].mean(0) for n in pairs]), count))
    errors = square(np.stack([standard_error(sampling.scores[:n]) for n in pairs]), count)
    upper = np.triu_indices(count, 1)
    missed, expected = (
        np.sqrt(np.nanmean(each[:, *upper] ** 2, axis=1)) for each in (estimates - sampling.exact, errors)
    )
    return Convergence(pairs, estimates[:, first, second], errors[:, first, second], missed, expected)


def flatten(atlas: Atlas) -> tuple[Array, float | None]:
    """(leaves, 2) places by metric scaling (SMACOF), and how their distances correlate with the true ones."""
    count = len(atlas.leaves)
    upper = np.triu_indices(count, 1)
    wanted = 1 - fill_gaps(atlas.similarity)[upper]
    # No two scripts are nearer than the spread of hands within one. A plane can't hold that common part.
    distances = square(wanted - 0.6 * wanted.min(), count)
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    places = vectors[:, :-3:-1] * np.sqrt(np.abs(values[:-3:-1]))
    for _ in range(200):
        gaps = np.linalg.norm(places[:, None] - places, axis=2)
        pull = distances / np.maximum(gaps, 1e-9)
        places = (pull.sum(1)[:, None] * places - pull @ places) / count
    return places, float(np.corrcoef(gaps[upper], wanted)[0, 1]) if np.ptp(wanted) else None


def shared_clades(first: Atlas, second: Atlas) -> set[frozenset[str]]:
    """The groups of labels, short of all of them, that are a clade in both trees."""
    one, other = (
        {frozenset(atlas.leaves[leaf].label for leaf in clade.leaves) for clade in atlas.tree.clades[:-1]}
        for atlas in (first, second)
    )
    return one & other
