"""A word's features: what the encoder sees in each fragment, pooled over the ink."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from engine.arrays import Array, Ink
from engine.ink.canvas import at_size, place
from engine.ink.degrade import rephotographed
from engine.nets.runtime import CHANNELS, WEIGHTS, Runtime
from engine.nets.sizes import CELL
from engine.parallel import in_parallel, is_worker

# The outline of the median IAM training word, in letter sizes.
WORD_OUTLINE = 26
# One word's letter size is only an estimate. The mean over these evens its error out.
ZOOMS = (1.0, 0.84, 1.18)
# Up to so many words repay that test-time augmentation. More of them even out each other's errors.
FEW = 6

_STARTS = np.cumsum((0, *CHANNELS[:-1]))


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """`cells` (channels, rows, columns), with their `weights` (rows, columns), which sum to 1.

    `amount` is the length of the strokes, in typical words. The word lies at `where` on the canvas.
    """

    cells: Array
    weights: Array
    amount: float
    where: tuple[slice, slice]


class Extractor:
    """Runs the encoder in a model's folder."""

    def __init__(self, folder: Path) -> None:
        self.runtime = Runtime(folder)
        self.hash = hashlib.sha256((folder / WEIGHTS).read_bytes() + self.runtime.quick_graph).hexdigest()
        self._size = float(self.runtime.metadata["size"])
        self._fixed = self.runtime.metadata["scale"] == "fixed"

    def canvas(self, ink: Ink, zoom: float = 1) -> tuple[Ink, tuple[slice, slice]]:
        """The word as the encoder sees it, and where on that canvas it lies."""
        return place(at_size(ink, zoom * self._size, self._fixed))

    def feature_map(self, ink: Ink, int8: bool = True, zoom: float = 1) -> FeatureMap:
        canvas, where = self.canvas(ink, zoom)
        pixels = canvas.astype(np.float32)
        # By the root of its ink, a thin stroke counts nearly as much as a blot.
        weights = np.sqrt(cv2.resize(pixels, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA))
        outline = sum(cv2.norm(side[1:], side[:-1], cv2.NORM_L1) for side in (canvas, cv2.transpose(canvas)))
        return FeatureMap(
            self.runtime.cells(canvas, not is_worker(), int8),
            (weights + 1e-6) / (weights + 1e-6).sum(),
            max(1e-3, outline / 255 / (zoom * self._size) / WORD_OUTLINE),
            where,
        )

    def features(self, inks: Sequence[Ink], augmented: bool = False) -> tuple[Array, Array]:
        """Each word's features (words, channels), and its amount (words,), in 8-bit arithmetic.

        If `augmented`, in single precision, and averaged over `ZOOMS` and a photograph of the word.
        """

        def read(ink: Ink) -> tuple[Array, float]:
            maps = [self.feature_map(ink, not augmented, zoom) for zoom in ZOOMS[: 3 if augmented else 1]]
            if augmented:
                maps.append(self.feature_map(rephotographed(ink, int(ink.sum()))))
            pooled = [one.cells.reshape(len(one.cells), -1) @ one.weights.ravel() for one in maps]
            return hellinger(np.array(pooled)).mean(axis=0), maps[0].amount

        features, amounts = zip(*in_parallel(read, inks), strict=True)
        return np.array(features), np.array(amounts, np.float32)


def hellinger(pooled: Array) -> Array:
    """(words, channels): roots, at unit length for each map, so that no common feature or map dominates."""
    totals = np.add.reduceat(pooled, _STARTS, axis=1).repeat(CHANNELS, axis=1)
    return np.asarray(np.sqrt(pooled / (totals + 1e-9)))
