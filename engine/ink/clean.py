"""Lift a word's ink off its paper, so that neither the paper nor the light gives the page away."""

import cv2
import numpy as np

from engine.arrays import Array, Grey, Ink
from engine.errors import InktraceError

# Fainter than this share of full ink is paper grain, JPEG ringing or the grey patch round an IAM word.
FAINTEST = 0.12
# Ink must be this much darker than its paper, out of 255. A light pencil reaches about 40.
LEAST_CONTRAST = 16
# And this many times the paper's grain, its upper quartile over its median. Pure noise reaches about 7.
ABOVE_GRAIN = 9
# The paper is estimated on a copy about this high, which bounds the cost for a word of any size.
PAPER_HEIGHT = 48

_LEVELS = np.arange(256, dtype=np.float32)
_SQUARE = np.ones((3, 3), np.uint8)


def dark_on_light(grey: Grey) -> Grey:
    """The picture with dark ink. Ink is the thin tail of the histogram, so it skews it its own way."""
    counts = _histogram(grey)
    offsets = _LEVELS - counts @ _LEVELS / counts.sum()
    return grey if counts @ (offsets * offsets * offsets) <= 0 else ~grey


def lift_ink(grey: Grey, kept: Array | None = None) -> Ink:
    """One word's ink, cropped, with the paper at 0 and the darkest tenth of the ink at 255.

    The greys are kept: they show pressure and stroke order, and binarising costs accuracy. Given a mask of
    the pixels to be `kept`, the ink is taken to be dark, and all else is made paper.
    """
    grey = dark_on_light(grey) if kept is None else grey
    depth = cv2.bitwise_not(cv2.divide(grey, _paper(grey), scale=255))
    if kept is not None:
        depth[~kept] = _quantiles(_histogram(depth, ~kept), [0.5])[0]
    threshold, strokes = cv2.threshold(depth, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    counts = _histogram(depth)
    cut = int(threshold) + 1
    if not counts[cut:].any() or not counts[:cut].any():
        raise InktraceError("no ink was found: the picture is blank")
    paper, grain = _quantiles(counts[:cut], [0.5, 0.75])
    full = cut + _quantiles(counts[cut:], [0.9])[0]
    if full - paper < max(LEAST_CONTRAST, ABOVE_GRAIN * (grain - paper)):
        raise InktraceError("no ink was found: the picture is blank, or the writing is too faint")
    share = ((_LEVELS - paper) / (full - paper) - FAINTEST) / (1 - FAINTEST)
    x, y, width, height = cv2.boundingRect(cv2.dilate(strokes, _SQUARE))
    table = np.rint(255 * share.clip(0, 1)).astype(np.uint8)
    return np.asarray(cv2.LUT(depth[y : y + height, x : x + width], table), np.uint8)


def on_paper(ink: Ink) -> Grey:
    """The ink as a person would see it on white paper."""
    return ~ink


def _paper(grey: Grey) -> Array:
    """The paper's brightness under every pixel: a closing wider than any stroke wipes the writing."""
    height, width = grey.shape
    step = max(1, min(height, width) // PAPER_HEIGHT)
    # Growing the light by a step keeps the paper of a cell that ink half fills.
    small = cv2.dilate(grey, np.ones((step, step), np.uint8))[::step, ::step]
    reach = max(9, min(small.shape) // 3) | 1
    closed = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    return cv2.resize(np.maximum(closed, 1), (width, height))


def _histogram(picture: Array, where: Array | None = None) -> Array:
    mask = None if where is None else where.view(np.uint8)
    return cv2.calcHist([picture], [0], mask, [256], [0, 256]).ravel().astype(np.float64)


def _quantiles(counts: Array, shares: list[float]) -> Array:
    totals = counts.cumsum()
    return np.asarray(totals.searchsorted(np.multiply(shares, totals[-1])))
