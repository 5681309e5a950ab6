"""A square of a page with its labels, as it is built up layer by layer."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Array

# A pixel's label is the set of classes that it may belong to, as bits: real pages are labelled only in part.
PAPER, HAND, PRINT = 1, 2, 4
ANY = PAPER | HAND | PRINT

STORED_SIZE = 26
"""The size at which writing is kept for composing, near the largest that lines are learned at."""


@dataclass(eq=False)
class Scene:
    """All arrays are (side, side).

    `grey` runs from 0 to 1. So does the cover by `hand`, by `other` marks, and by marks that are `unsure`.
    `lines` holds labels, and `beyond` is 1 past the picture's edge. `sizes` are the handwriting's and the
    print's. `strength` is how dark the handwriting is, and `directed` whether the script has a way up.
    """

    grey: Array
    hand: Array
    other: Array
    unsure: Array
    lines: Array
    beyond: Array
    sizes: tuple[float, float]
    strength: float = 0.7
    directed: bool = True
    baselines: tuple[float, ...] = ()

    @classmethod
    def blank(cls, side: int, size: float) -> "Scene":
        grey, hand, other, unsure = np.zeros((4, side, side), np.float32)
        lines = np.full((side, side), PAPER, np.uint8)
        return cls(grey + 1, hand, other, unsure, lines, np.zeros_like(lines), (size, size))

    @property
    def side(self) -> int:
        return len(self.grey)

    def mark(self, cover: Array, strength: float | Array) -> None:
        """Add something that is not handwriting. Inks multiply, so a stroke shows through it."""
        self.grey *= 1 - strength * cover
        np.maximum(self.other, cover, out=self.other)

    def cover(self, where: Array, grey: Array | float) -> None:
        """Hide all that lies under something opaque."""
        np.copyto(self.grey, grey, where=where)
        for layer in (self.hand, self.other, self.unsure):
            layer[where] = 0
        self.lines[where] = PAPER


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def pick[T](random: Generator, choices: list[T] | tuple[T, ...]) -> T:
    return choices[random.integers(len(choices))]


def clouds(random: Generator, shape: tuple[int, ...], grain: float) -> Array:
    """Noise of about unit variance that changes over `grain` pixels."""
    coarse = random.standard_normal([int(side / grain) + 2 for side in shape], np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def lay(layer: Array, patch: Array, left: int, top: int) -> None:
    """Raise `layer` to `patch` where the two overlap."""
    target = layer[max(top, 0) : max(top + len(patch), 0), max(left, 0) : max(left + patch.shape[1], 0)]
    source = patch[max(-top, 0) :, max(-left, 0) :]
    np.maximum(target, source[: target.shape[0], : target.shape[1]], out=target)
