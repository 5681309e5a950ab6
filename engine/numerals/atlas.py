"""The atlas: settings in, a similarity matrix and its tree out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Array
from engine.errors import InktraceError
from engine.numerals.methods import SHIPPED, Method, Script, default_method, paper_method
from engine.numerals.settings import Settings
from engine.numerals.similarity import (
    REPLICATES,
    Leaf,
    leaves_of,
    over_digits,
    pool,
    sample_pairs,
    square,
    standard_error,
)
from engine.numerals.tree import Tree, grow, newick
from engine.sheets import csv_bytes


@dataclass(frozen=True, eq=False)
class Sampling:
    """The paper's estimate beside the exact mean.

    `scores` is (pairs, chosen digits, cells) over the matrix's upper triangle. `exact` and `error`, the
    standard error, are (leaves, leaves).
    """

    scores: Array
    exact: Array
    error: Array


@dataclass(frozen=True, eq=False)
class Atlas:
    """`by_digit` is (chosen digits, leaves, leaves), and `similarity` its mean with 1 on the diagonal.

    Both are NaN where two leaves have no digit to compare.
    """

    settings: Settings
    leaves: tuple[Leaf, ...]
    by_digit: Array
    similarity: Array
    tree: Tree
    sampling: Sampling | None
    notices: tuple[str, ...]

    @property
    def labels(self) -> list[str]:
        return [leaf.label for leaf in self.leaves]

    def nearest(self, leaf: int) -> list[int]:
        """The other leaves that can be compared with this one, most alike first."""
        row = self.similarity[leaf]
        return [int(other) for other in np.argsort(-row) if other != leaf and np.isfinite(row[other])]

    def newick(self) -> str:
        return newick(self.tree, self.labels, [leaf.typeset for leaf in self.leaves])

    def rows(self) -> list[list[float | None]]:
        return plain(self.similarity)

    def csv(self) -> bytes:
        titles = [leaf.title for leaf in self.leaves]
        return csv_bytes(
            ["script", *titles], ([title, *row] for title, row in zip(titles, self.rows(), strict=True))
        )


def plain(matrix: Array) -> list[list[float | None]]:
    """A matrix for JSON or CSV, which have no NaN."""
    return [[round(float(cell), 6) if np.isfinite(cell) else None for cell in row] for row in matrix]


def afresh(key: object, compute: Callable[[], Any]) -> Any:
    """The `fetch` of a caller who has no cache."""
    return compute()


def explore(
    settings: Settings,
    added: Sequence[Script] = (),
    folder: Path = SHIPPED,
    fetch: Callable[[object, Callable[[], Any]], Any] = afresh,
) -> Atlas:
    """The atlas in `folder` with any `added` scripts. `fetch` may remember its matrices by their keys."""
    method: Method = default_method(added, folder) if settings.method == "default" else paper_method(folder)
    every = leaves_of(method, settings.level)
    chosen, notices = _choose(every, settings, [script.source.id for script in added])
    if added and settings.method == "paper":
        notices.append("Added scripts appear only under the default method: Koch's weights are not shipped.")

    key = (
        "atlas",
        settings.method,
        [leaf.shares for leaf in every],
        [each.digest for each in method.scripts],
    )
    exact, resampled = fetch(
        (*key, REPLICATES), lambda: (pool(method.means(), every), pool(method.resampled(REPLICATES), every))
    )
    part = np.ix_(settings.digits, chosen, chosen)
    by_digit, sampling = exact[part].astype(float), None
    if (pairs := settings.pairs) is not None:
        scores = fetch(
            (*key, pairs, settings.seed), lambda: sample_pairs(method, every, pairs, settings.seed)
        )
        cells = square(np.arange(scores.shape[2]), len(every)).astype(int)[np.ix_(chosen, chosen)]
        scores = scores[:, settings.digits][..., cells[np.triu_indices(len(chosen), 1)]]
        sampling = Sampling(scores, over_digits(by_digit), square(standard_error(scores), len(chosen)))
        by_digit = square(scores.mean(0), len(chosen))

    similarity = over_digits((by_digit + by_digit.swapaxes(1, 2)) / 2)
    if np.isnan(similarity[np.triu_indices(len(chosen), 1)]).all():
        raise InktraceError("The chosen scripts have no digit in common.")
    np.fill_diagonal(similarity, 1)
    redrawn = np.random.default_rng(0).integers(len(by_digit), size=(REPLICATES, len(by_digit)))
    tree = grow(
        similarity,
        settings.linkage,
        over_digits(resampled[:, part[0], part[1], part[2]]),
        over_digits(by_digit[redrawn]),
    )
    leaves = tuple(every[index] for index in chosen)
    notices += [
        f"{leaves[first].title} and {leaves[second].title} share no digit: the others place them."
        for first, second in np.argwhere(np.triu(np.isnan(similarity)))
    ]
    return Atlas(settings, leaves, by_digit, similarity, tree, sampling, tuple(notices))


def _choose(leaves: Sequence[Leaf], settings: Settings, added: list[str]) -> tuple[list[int], list[str]]:
    """The leaves that were asked for and have a chosen digit, and a notice for each that has none."""
    labels = [leaf.label for leaf in leaves]
    if unknown := [label for label in settings.scripts or () if label not in labels + added]:
        raise InktraceError(
            f"There is no {settings.level} named {unknown[0]}. Choose from {', '.join(labels)}."
        )
    if not settings.digits:
        raise InktraceError("Choose at least one digit.")
    chosen, notices = [], []
    for index, leaf in enumerate(leaves):
        if settings.scripts is None or leaf.label in settings.scripts:
            if leaf.counts[list(settings.digits)].any():
                chosen.append(index)
            else:
                notices.append(f"{leaf.title} is left out: it has no {listed(settings.digits, 'or')}.")
    if len(chosen) < 2:
        raise InktraceError("A tree needs at least two scripts that have the chosen digits.")
    return chosen, notices


def listed(things: Iterable[object], conjunction: str = "and") -> str:
    """`1, 2 and 3`."""
    *others, last = map(str, things)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
