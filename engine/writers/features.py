"""A word's features: what the encoder sees in each fragment, pooled over the ink."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from engine.arrays import Array, Ink
from engine.ink.canvas import at_size, place
from engine.ink.degrade import rephotographed
from engine.nets.runtime import CHANNELS, Runtime
from engine.nets.sizes import CELL
from engine.parallel import in_parallel, is_worker

# The outline of the median IAM training word, in letter sizes.
WORD_OUTLINE = 26

Look = Literal["quick", "plain", "close"]
"""In 8 bits; in single precision; or in single precision at each of `ZOOMS`, which costs three times that."""

# One word's letter size is only an estimate. The mean over these evens its error out.
ZOOMS = (1.0, 0.84, 1.18)

_STARTS = np.cumsum((0, *CHANNELS[:-1]))


@dataclass(frozen=True, eq=False)
class Fragments:
    """`cells` (channels, rows, columns), with their `weights` (rows, columns), which sum to 1.

    `amount` is the length of the strokes, in typical words. The word lies at `where` on the canvas.
    """

    cells: Array
    weights: Array
    amount: float
    where: tuple[slice, slice]


class Reader:
    """Reads words with the encoder in a model's folder."""

    def __init__(self, folder: Path) -> None:
        self.runtime = Runtime(folder)
        self._size = float(self.runtime.metadata["size"])
        self._fixed = self.runtime.metadata["scale"] == "fixed"

    def canvas(self, ink: Ink, zoom: float = 1) -> tuple[Ink, tuple[slice, slice]]:
        """The word as the encoder sees it, and where on that canvas it lies."""
        return place(at_size(ink, zoom * self._size, self._fixed))

    def fragments(self, ink: Ink, quick: bool = False, zoom: float = 1) -> Fragments:
        canvas, where = self.canvas(ink, zoom)
        pixels = canvas.astype(np.float32)
        # By the root of its ink, a thin stroke counts nearly as much as a blot.
        weights = np.sqrt(cv2.resize(pixels, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA))
        outline = sum(cv2.norm(side[1:], side[:-1], cv2.NORM_L1) for side in (canvas, cv2.transpose(canvas)))
        return Fragments(
            self.runtime.cells(canvas, not is_worker(), quick),
            (weights + 1e-6) / (weights + 1e-6).sum(),
            max(1e-3, outline / 255 / (zoom * self._size) / WORD_OUTLINE),
            where,
        )

    def features(self, inks: Sequence[Ink], look: Look = "plain") -> tuple[Array, Array]:
        """Each word's features (words, channels), and its amount (words,)."""
        zooms = ZOOMS if look == "close" else ZOOMS[:1]

        def read(ink: Ink) -> tuple[Array, float]:
            views = [self.fragments(ink, look == "quick", zoom) for zoom in zooms]
            pooled = [view.cells.reshape(len(view.cells), -1) @ view.weights.ravel() for view in views]
            return level(np.array(pooled)).mean(axis=0), views[0].amount

        features, amounts = zip(*in_parallel(read, inks), strict=True)
        return np.array(features), np.array(amounts, np.float32)


def spoilt(spoil: Callable[[Ink, int], Ink], inks: Sequence[Ink]) -> list[Ink]:
    """A spoilt copy of each word. It is seeded by the word itself, so enrolment is repeatable."""
    return list(in_parallel(lambda ink: spoil(ink, int(ink.sum())), inks))


def photographed(inks: Sequence[Ink]) -> list[Ink]:
    return spoilt(rephotographed, inks)


def spaced(inks: Sequence[Ink], most: int) -> list[Ink]:
    """At most so many words, from all through them."""
    return [inks[place] for place in np.linspace(0, len(inks) - 1, min(most, len(inks))).astype(int)]


def level(pooled: Array) -> Array:
    """(words, channels): roots, at unit length for each map, so that no common feature or map dominates."""
    totals = np.add.reduceat(pooled, _STARTS, axis=1).repeat(CHANNELS, axis=1)
    return np.asarray(np.sqrt(pooled / (totals + 1e-9)))
