"""The two ways to score a pair of digits, each able to work from what is shipped and without a network."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from engine.arrays import Array
from engine.data.numerals import DIGITS, Source
from engine.errors import InktraceError
from engine.places import ARTIFACTS

SHIPPED = ARTIFACTS / "atlas"


@dataclass(frozen=True, eq=False)
class Script:
    """One source's digits as a method sees them.

    `counts` is (10,) images of each digit, and `glyphs` their (10, 48, 48) mean glyphs. `rows` has one
    row of bytes for each image, in order of digit; the method says what a row holds.
    """

    source: Source
    counts: Array
    glyphs: Array = field(repr=False)
    rows: Array = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.counts.tobytes() + self.rows.tobytes()).hexdigest()

    def mean_rows(self) -> Array:
        """(10, columns): the mean row of each digit, and zeros for one that is lacking."""
        return np.stack([rows.sum(0) / max(len(rows), 1) for rows in self._by_digit()])

    def resampled_rows(self, replicates: int) -> Array:
        """(replicates, 10, columns): the same, from images drawn with replacement.

        Seeded by the script's own content, so that adding one script moves no other's replicates.
        """
        rng = np.random.default_rng(int(self.digest, 16))
        means = np.zeros((replicates, len(DIGITS), self.rows.shape[1]), np.float32)
        for digit, rows in enumerate(self._by_digit()):
            if count := len(rows):
                drawn = rng.integers(count, size=(replicates, count)) + count * np.arange(replicates)[:, None]
                times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
                means[:, digit] = times.astype(np.float32) @ rows / count
        return means

    def _by_digit(self) -> list[Array]:
        return np.split(self.rows.astype(np.float32), self.counts.cumsum()[:-1])


@dataclass(frozen=True, eq=False)
class Cosines:
    """The default method. A row is an image's unit vector times 127, and a pair's score is their cosine."""

    scripts: tuple[Script, ...]

    def means(self) -> Array:
        """(10, sources, sources): the mean over all pairs, which is the dot product of two mean vectors."""
        return _dot_products(np.stack([script.mean_rows() for script in self.scripts], axis=-2))

    def resampled(self, replicates: int) -> Array:
        """(replicates, 10, sources, sources): `means` for bootstrap samples of the images."""
        return _dot_products(np.stack([script.resampled_rows(replicates) for script in self.scripts], -2))

    def draw(self, digit: int, first: Array, second: Array, chance: Array) -> Array:
        """The scores of random pairs from the sources `first` and `second`; `chance` is (2, ...) in 0..1."""
        counts = np.stack([script.counts for script in self.scripts])
        starts = counts.cumsum().reshape(counts.shape) - counts
        rows = np.concatenate([script.rows for script in self.scripts])
        left, right = (
            rows.take(starts[sources, digit] + (luck * counts[sources, digit]).astype(int), axis=0)
            for sources, luck in zip((first, second), chance, strict=True)
        )
        scores: Array = np.einsum("...f,...f->...", left, right, dtype=np.int32) / 127**2
        return scores


@dataclass(frozen=True, eq=False)
class KochScores:
    """The paper's method, as `build.score_pairs` leaves it.

    A row is an image's mean score against each source, times 255. `curves` is each training's epochs.
    """

    scripts: tuple[Script, ...]
    exact: Array
    slices: Array
    curves: dict[str, list[dict[str, float]]]

    def means(self) -> Array:
        return self.exact

    def resampled(self, replicates: int) -> Array:
        """The bootstrap to first order (Hoeffding's projection), which needs no single pair's score.

        A mean over pairs moves by as much as each side's mean row does. What is left out has a variance
        that falls with the product of the two counts.
        """
        moves = [script.resampled_rows(replicates) - script.mean_rows() for script in self.scripts]
        move = np.stack(moves, axis=-2) / 255
        resampled: Array = self.exact + move + move.swapaxes(-1, -2)
        return resampled

    def draw(self, digit: int, first: Array, second: Array, chance: Array) -> Array:
        """Drawing a pair is drawing from the distribution of all pairs' scores."""
        part = (chance[0] * self.slices.shape[-1]).astype(int)
        scores: Array = self.slices[digit, np.minimum(first, second), np.maximum(first, second), part]
        return scores.astype(float)


Method = Cosines | KochScores


def default_method(added: Sequence[Script] = (), folder: Path = SHIPPED) -> Cosines:
    return Cosines((*_read(folder / "default.npz", "vectors")[0], *added))


def paper_method(folder: Path = SHIPPED) -> KochScores:
    scripts, arrays = _read(folder / "paper.npz", "rows")
    return KochScores(scripts, arrays["means"], arrays["slices"], json.loads(str(arrays["curves"])))


@cache
def _read(path: Path, rows: str) -> tuple[tuple[Script, ...], dict[str, Array]]:
    if not path.is_file():
        raise InktraceError(f"There is no {path}. `inktrace atlas train` writes it.")
    with np.load(path) as file:
        arrays = dict(file)
    sources = [Source(**source) for source in json.loads(str(arrays["sources"]))]
    own_rows = np.split(arrays[rows], arrays["counts"].sum(1).cumsum()[:-1])
    return tuple(map(Script, sources, arrays["counts"], arrays["glyphs"], own_rows)), arrays


def _dot_products(vectors: Array) -> Array:
    products: Array = vectors @ vectors.swapaxes(-1, -2) / 127**2
    return products
