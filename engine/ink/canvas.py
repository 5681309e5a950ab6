"""Bring a word to one size, whatever its resolution, on the canvas that the encoder reads."""

import cv2
import numpy as np

from engine.arrays import Ink
from engine.nets.sizes import CELL

# The median letter size of IAM's training words, which were scanned at 300 dpi.
TYPICAL_SIZE = 36
# Bounds on the canvas, in letter sizes, so that a rule or a long scribble can't take unbounded time.
MOST_HEIGHT, MOST_WIDTH = 8, 64


def letter_size(ink: Ink) -> float:
    """The size of the writing in pixels, with no dpi and as little as possible from the word's letters.

    It is the geometric mean of the height of the band that holds the ink and the distance between
    strokes along that band. Ascenders move it less than they move the ink's standard deviation.
    """
    rows = ink.sum(axis=1, dtype=np.float64) + 1e-9
    height = rows.sum() ** 2 / (rows @ rows)
    padded = cv2.copyMakeBorder(ink, 0, 0, 1, 1, cv2.BORDER_CONSTANT)
    crossings = cv2.absdiff(padded[:, 1:], padded[:, :-1]).sum(axis=1, dtype=np.float64) + 1e-9
    pitch = 2 * ink.max(axis=0).sum() * crossings.sum() / (crossings @ crossings)
    # Strokes that run along the line, as in Arabic or a dash, have no meaningful pitch.
    size = np.sqrt(height * np.clip(pitch, height / 4, 1.5 * height))
    return float(max(size, ink.shape[0] / MOST_HEIGHT, ink.shape[1] / MOST_WIDTH))


def at_size(ink: Ink, size: float, fixed: bool = False) -> Ink:
    """The word at this letter size; or, if `fixed`, zoomed as a typical word at 300 dpi would be."""
    return rescale(ink, size / (TYPICAL_SIZE if fixed else letter_size(ink)))


def rescale(ink: Ink, zoom: float) -> Ink:
    """The ink, `zoom` times as large."""
    shape = [max(1, round(side * zoom)) for side in ink.shape[::-1]]
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(ink, shape, interpolation=method), np.uint8)


def place(word: Ink) -> tuple[Ink, tuple[slice, slice]]:
    """The word centred on the smallest canvas of whole cells, and where on that canvas it lies."""
    shape = [-(-side // CELL) * CELL for side in word.shape]
    top, left = ((whole - side) // 2 for whole, side in zip(shape, word.shape, strict=True))
    where = np.s_[top : top + word.shape[0], left : left + word.shape[1]]
    canvas = np.zeros(shape, np.uint8)
    canvas[where] = word
    return canvas, where
