"""The mean glyphs that stand for a script's digits."""

import cv2
import numpy as np

from engine.arrays import Array
from engine.data.numerals import DIGITS
from engine.nets.sizes import GLYPH_SIDE

# The mean of every hand is a smudge. That of a few like ones can be read, and is still nobody's own image.
FEWEST, MOST = 4, 8


def mean_glyphs(glyphs: Array, digits: Array) -> Array:
    """(10, 48, 48) uint8 ink: for each digit, the mean of the glyphs of its commonest form."""
    means = np.zeros((len(DIGITS), GLYPH_SIDE, GLYPH_SIDE), np.uint8)
    for digit in np.unique(digits):
        own = glyphs[digits == digit]
        soft = (
            np.stack([cv2.resize(glyph, (12, 12), interpolation=cv2.INTER_AREA).ravel() for glyph in own])
            + 1.0
        )
        soft /= np.linalg.norm(soft, axis=1, keepdims=True)
        likeness = soft @ soft.T
        neighbours = np.argsort(-likeness, axis=1)
        # The centre is the glyph that is most like its nearest third.
        centre = np.take_along_axis(likeness, neighbours[:, : max(len(own) // 3, FEWEST)], 1).sum(1).argmax()
        typical = own[neighbours[centre, : np.clip(len(own) // 8, FEWEST, MOST)]]
        mean = cv2.resize(typical.mean(0), (GLYPH_SIDE, GLYPH_SIDE), interpolation=cv2.INTER_AREA)
        # Strokes that few share fade out. Sixteen tones look the same as all, and compress to half.
        means[digit] = np.round(15 * np.interp(mean / max(mean.max(), 1), (0.15, 0.85), (0, 1))) * 17
    return means
