"""Which pixels of a flat sheet are strokes, how wide those are, and which way the writing runs."""

import cv2
import numpy as np

from engine.arrays import Array, Grey

FAINTEST = 20
"""Grey levels below the paper. JPEG ringing and paper grain stay under this, and soft pencil is over it."""


def stroke_mask(flat: Grey, share: float = 0.33) -> Array:
    """1 where the sheet is darker than its grain, and has at least this share of full ink's darkness."""
    counts, paper, grain = _darkness(flat)
    if grain >= 3:
        flat = np.asarray(cv2.GaussianBlur(flat, (0, 0), 1 if min(flat.shape) > 400 else 0.6), np.uint8)
        counts, paper, grain = _darkness(flat)
    floor = paper + max(FAINTEST, min(7 * grain, 80))
    marks = np.cumsum(counts[floor:])
    if marks.size == 0 or marks[-1] == 0:
        return np.zeros_like(flat)
    full = floor + np.searchsorted(marks, 0.92 * marks[-1])
    return (flat <= 255 - int(max(floor, paper + share * (full - paper)))).view(np.uint8)


def _darkness(flat: Grey) -> tuple[Array, int, int]:
    """The histogram of darkness, the paper's darkness, and its standard deviation."""
    counts = cv2.calcHist([flat], [0], None, [256], [0, 256]).ravel()[::-1].astype(np.float64)
    # The lower quantiles are paper even in a tight crop. For Gaussian grain, these two lie one sigma apart.
    lighter, paper = np.searchsorted(np.cumsum(counts), [0.16 * flat.size, 0.5 * flat.size])
    return counts, int(paper), int(paper - lighter)


def stroke_width(mask: Array) -> float:
    """Twice the area over the perimeter. By Crofton's formula, that is pi/2 per run in a row or column."""
    runs = np.count_nonzero(mask[1:] > mask[:-1]) + np.count_nonzero(mask[:, 1:] > mask[:, :-1])
    runs += np.count_nonzero(mask[0]) + np.count_nonzero(mask[:, 0])
    return max(1.0, float(4 / np.pi * np.count_nonzero(mask) / max(int(runs), 1)))


def trail(mask: Array) -> float:
    """How far the pen went, in stroke widths: the amount of writing, whatever the resolution."""
    return int(np.count_nonzero(mask)) / stroke_width(mask) ** 2


def direction(mask: Array) -> float:
    """The angle of the lines in degrees, clockwise from the horizontal, between -90 and 90.

    It is the angle along which the ink piles up most sharply. Each profile is set against a blurred copy of
    itself, so that a tall block of short lines is not taken to run downwards.
    """
    stroke = stroke_width(mask)
    points: Array = cv2.findNonZero(mask).reshape(-1, 2)
    points = points[np.random.default_rng(0).integers(len(points), size=8000)] / stroke

    def sharpness(degrees: float) -> float:
        across = points @ [-np.sin(np.radians(degrees)), np.cos(np.radians(degrees))]
        profile: Array = np.bincount((across - across.min() + 48).astype(np.intp) // 2)
        profile = np.pad(profile, (0, 24)).astype(np.float32)[None]
        blurred = cv2.GaussianBlur(profile, (49, 1), 7)
        return float(np.square(profile).sum() / np.square(blurred).sum())

    # Most pages are upright, so another direction has to be clearly better.
    coarse = max(np.arange(-90, 90, 2.0), key=lambda a: (sharpness(a) - 1) * (1 if abs(a) < 45 else 0.6))
    return float(max(coarse + np.arange(-1.5, 1.6, 0.25), key=sharpness))


def turned(flat: Grey, degrees: float) -> Grey:
    """The sheet turned anticlockwise, on a ground large enough to hold it."""
    quarters = round(degrees / 90)
    if quarters:
        flat, degrees = np.ascontiguousarray(np.rot90(flat, quarters)), degrees - 90 * quarters
    # Resampling softens strokes, which is not worth it for a tilt that line finding follows anyway.
    if abs(degrees) < 2:
        return flat
    height, width = flat.shape
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    size = np.abs(warp[:, :2]) @ [width, height]
    warp[:, 2] += (size - [width, height]) / 2
    # The new corners get the paper's own grey, or they would pass for the paper and the paper for a stain.
    paper = 255 - _darkness(flat)[1]
    return np.asarray(
        cv2.warpAffine(flat, warp, (round(size[0]), round(size[1])), borderValue=paper), np.uint8
    )
