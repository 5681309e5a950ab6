"""How alike every two leaves are, digit by digit: exactly, resampled, or by the paper's sampling."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Array
from engine.data.numerals import DIGITS, Source
from engine.numerals.methods import Method
from engine.numerals.settings import Level

# A support of 95% is then known to within about 3 points, and a tree still follows its controls at once.
REPLICATES = 200


@dataclass(frozen=True, eq=False)
class Leaf:
    """A source, or all the sources of a language with their images pooled.

    `counts` is (10,), `glyphs` is (10, 48, 48), and `shares` is (10, the method's sources): the part of
    each digit's images that each source gives.
    """

    label: str
    sources: tuple[Source, ...]
    counts: Array = field(repr=False)
    glyphs: Array = field(repr=False)
    shares: Array = field(repr=False)

    @property
    def typeset(self) -> bool:
        return self.sources[0].typeset

    @property
    def added(self) -> bool:
        return self.sources[0].added

    @property
    def title(self) -> str:
        """The label, for people: typeset digits are marked wherever they appear."""
        return f"{self.label} (typeset)" if self.typeset and "typeset" not in self.label else self.label


def leaves_of(method: Method, level: Level) -> tuple[Leaf, ...]:
    members: dict[str, list[int]] = {}
    for index, script in enumerate(method.scripts):
        members.setdefault(script.source.language if level == "language" else script.source.id, []).append(
            index
        )
    leaves = []
    for label, indices in members.items():
        scripts = [method.scripts[index] for index in indices]
        counts = np.zeros((len(DIGITS), len(method.scripts)), int)
        counts[:, indices] = np.stack([script.counts for script in scripts], axis=1)
        # One source's glyphs, the sharpest: two may write different forms, whose mean is neither.
        sharpest = max(scripts, key=lambda script: (script.glyphs**2.0).sum() / script.glyphs.sum())
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        leaves.append(
            Leaf(label, tuple(script.source for script in scripts), counts.sum(1), sharpest.glyphs, shares)
        )
    return tuple(leaves)


def pool(by_source: Array, leaves: Sequence[Leaf]) -> Array:
    """(..., 10, leaves, leaves) means over all pairs of images, NaN where either leaf lacks the digit."""
    shares = np.stack([leaf.shares for leaf in leaves], axis=1).astype(by_source.dtype)
    has = shares.sum(2) > 0
    means = shares @ by_source @ shares.swapaxes(1, 2)
    return np.asarray(np.where(has[:, :, None] & has[:, None], means, np.nan))


def over_digits(by_digit: Array) -> Array:
    """(..., leaves, leaves): the mean over the digits that both leaves have, or NaN where there is none."""
    with np.errstate(invalid="ignore"):
        mean: Array = np.nansum(by_digit, axis=-3) / np.isfinite(by_digit).sum(-3)
    return mean


def sample_pairs(method: Method, leaves: Sequence[Leaf], pairs: int, seed: int) -> Array:
    """The paper's section IV: (pairs, 10, cells) scores of pairs drawn with replacement, cell by cell.

    The cells are the matrix's upper triangle. A larger `pairs` draws the same pairs first, and then more.
    """
    first, second = np.triu_indices(len(leaves), 1)
    scores = np.full((pairs, len(DIGITS), len(first)), np.nan, np.float32)
    for digit in DIGITS:
        shares = np.stack([leaf.shares[digit] for leaf in leaves])
        both = (shares[first].sum(1) > 0) & (shares[second].sum(1) > 0)
        chance = np.random.default_rng([seed, digit]).random((pairs, 4, len(first)))[..., both].swapaxes(0, 1)
        sources = _pick(shares, first[both], chance[0]), _pick(shares, second[both], chance[1])
        scores[:, digit, both] = method.draw(digit, *sources, chance[2:])
    return scores


def _pick(shares: Array, leaves: Array, chance: Array) -> Array:
    """A source of each of the `leaves`, as likely as its share."""
    leaf, source = np.nonzero(shares)
    ends = leaf + np.minimum(shares.cumsum(1)[leaf, source].round(9), 1)
    picked: Array = source[np.searchsorted(ends, leaves + chance, side="right")]
    return picked


def standard_error(scores: Array) -> Array:
    """(cells,) for the mean of `scores` (pairs, digits, cells), in which each digit is a stratum."""
    with np.errstate(invalid="ignore"):
        variance = scores.var(0, ddof=1) / len(scores)
        error: Array = np.sqrt(np.nansum(variance, axis=0)) / np.isfinite(variance).sum(0)
    return error


def square(cells: Array, count: int) -> Array:
    """(..., count, count) from the (..., cells) of an upper triangle, with zeros on the diagonal."""
    first, second = np.triu_indices(count, 1)
    matrix = np.zeros((*cells.shape[:-1], count, count))
    matrix[..., first, second] = matrix[..., second, first] = cells
    return matrix
