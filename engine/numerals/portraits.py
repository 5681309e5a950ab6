"""The mean glyphs that stand for a script's digits."""

import cv2
import numpy as np

from engine.arrays import Array
from engine.data.numerals import DIGITS
from engine.ink.glyphs import SIDE

# The mean of every hand is a smudge. That of the most typical few can be read, and is nobody's own image.
TYPICAL = 8


def mean_glyphs(glyphs: Array, digits: Array, features: Array) -> Array:
    """(10, 48, 48) uint8 ink: for each digit, the mean of the glyphs nearest its mean features."""
    means = np.zeros((len(DIGITS), SIDE, SIDE), np.uint8)
    for digit in np.unique(digits):
        own = features[digits == digit]
        typical = np.linalg.norm(own - own.mean(0), axis=1).argsort()[:TYPICAL]
        mean = cv2.resize(
            glyphs[digits == digit][typical].mean(0), (SIDE, SIDE), interpolation=cv2.INTER_AREA
        )
        # Sixteen tones look the same, and compress to half.
        means[digit] = np.round(15 * mean / max(mean.max(), 1)) * 17
    return means
