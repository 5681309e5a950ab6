"""Finds a word's fragments: square windows around its SIFT keypoints (Kumar and Sundaram, III and VII-B)."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Array, Ink

# A window's side is MARGIN + SPREAD x the keypoint's diameter. At 300 dpi the median keypoint of IAM is
# 4.3 px across, which gives a window of about two letters.
MARGIN = 32
SPREAD = 8
LARGEST_WINDOW = 144

# Above the tallest words of a 300 dpi scan. Larger ink is reduced, so that a close-up photo costs no more.
TALLEST_WORD = 256


@dataclass(frozen=True)
class Fragments:
    """A denoised word, and `windows` (fragments, 3): each one's centre x, centre y and side, in its pixels.

    A word in which SIFT finds nothing, such as a dash, has `keypoints` 0 and one window, on its middle.
    """

    ink: Ink
    windows: Array
    keypoints: int


def denoise(ink: Ink) -> Ink:
    """Clears whatever falls below Otsu's threshold after a 5 x 5 Gaussian. The strokes keep their greys."""
    _, strokes = cv2.threshold(cv2.GaussianBlur(ink, (5, 5), 0), 0, 1, cv2.THRESH_OTSU)
    return np.where(strokes, ink, 0).astype(np.uint8)


def find_fragments(ink: Ink, most: int = 256) -> Fragments:
    """The windows of a word's `most` strongest keypoints."""
    if len(ink) > TALLEST_WORD:
        size = max(1, ink.shape[1] * TALLEST_WORD // len(ink)), TALLEST_WORD
        ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA).astype(np.uint8)
    ink = denoise(ink)
    # SIFT ignores a picture's border, and a cropped word touches all four.
    border = 8
    found = sorted(cv2.SIFT.create().detect(np.pad(ink, border)), key=lambda point: -point.response)
    # Windows stay upright, because slant is a trait of the hand, so a point's several orientations are one.
    points = list(dict.fromkeys((*point.pt, point.size) for point in found))
    windows = [(x - border, y - border, MARGIN + SPREAD * size) for x, y, size in points[:most]]
    height, width = ink.shape
    table = np.array(windows or [(width / 2, height / 2, max(MARGIN, height, width))], np.float32)
    table[:, 2] = table[:, 2].clip(max=LARGEST_WINDOW)
    return Fragments(ink, table, len(points))
