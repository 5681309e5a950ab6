"""Tell the same ink, saved or scanned again, from the same word written again. Evidence counts once."""

import cv2
import numpy as np

from engine.arrays import Array, Ink

# A word is reduced to this many rows and columns, and described by a band of their frequencies.
GRID, BAND = (16, 64), np.s_[:8, 3:27]
SHAPE = 8 * 24
# Of development words, 99% stay under the first cosine to all their writer's others. Most copies, even by
# fax or at 72 dpi, reach the second.
DISTINCT, SAME_INK = 0.88, 0.93


def shape_of(ink: Ink) -> Array:
    """(SHAPE,), at unit length. The ink's own mean and spread frame it, so margins and size do not count."""
    zoom = min(1, 2 * GRID[0] / len(ink))
    size = max(1, round(zoom * ink.shape[1])), max(1, round(zoom * len(ink)))
    # The margin also stops OpenCV from taking two columns for a list of points.
    small = np.pad(cv2.resize(ink, size, interpolation=cv2.INTER_AREA), 1).astype(np.float32)
    sums = cv2.moments(small + 1e-6)
    middle = np.array([sums["m10"], sums["m01"]]) / sums["m00"]
    steps = 4 * np.sqrt(np.array([sums["mu20"], sums["mu02"]]) / sums["m00"] + 0.1) / GRID[::-1]
    frame = np.column_stack([np.diag(steps), middle - steps * GRID[::-1] / 2])
    soft = cv2.GaussianBlur(small, (0, 0), 0.1 + steps[0] / 2, sigmaY=0.1 + steps[1] / 2)
    band = cv2.dct(cv2.warpAffine(soft, frame, GRID[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP))[
        BAND
    ]
    # Finer detail is fainter, and is what a writer never repeats.
    band = (band * np.sqrt(np.arange(3, 27))).ravel()
    return np.asarray(band / (np.linalg.norm(band) + 1e-9))


def sameness(shapes: Array, others: Array) -> Array:
    """(shapes, others): from 0 for two words to 1 for the same ink twice."""
    return np.asarray(((shapes @ others.T - DISTINCT) / (SAME_INK - DISTINCT)).clip(0, 1))
