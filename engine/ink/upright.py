"""Tell which way up a page is, without reading it."""

import cv2
import numpy as np

from engine.arrays import Array
from engine.ink.lines import Line

WEIGHTS = 5.0, 15.0, 5.0, 1.5
"""Of the four signs below: about the mean over the variance of each, on CSAFE and ICFHR training pages."""

SURE = 3.5
"""The evidence that it takes to turn over a page that came level. No upright training page reaches it."""


def is_upside_down(lines: list[Line], sideways: bool) -> bool:
    """A page that came `sideways` is as likely either way up. One that came level is mostly upright."""
    longest = max(np.ptp(line.x) for line in lines)
    lines = [line for line in lines if np.ptp(line.x) >= 0.1 * longest]
    if not sideways and len(lines) < 4:
        return False
    signs = np.array([*_letter_signs(lines), *_layout_signs(lines)])
    evidence = -float(signs @ WEIGHTS)
    # Devanagari hangs from its line, as other scripts do when overturned, but keeps its margin on the left.
    return evidence > 0 if sideways else bool(evidence > SURE and signs[3] < 0)


def _letter_signs(lines: list[Line]) -> tuple[float, float]:
    """More strokes rise above a line than hang below it, and level strokes lie low in it."""
    x, y, rise = (np.concatenate(values) for values in zip(*((o.x, o.y, o.rise) for o in lines), strict=True))
    rise = np.clip(_standard(rise), -2.5, 2.5)
    picture = np.zeros((y.max() + 1, x.max() + 1), np.float32)
    picture[y, x] = 1
    picture = cv2.GaussianBlur(picture, (0, 0), 1.2)
    level = cv2.Sobel(picture, -1, 0, 1)[y, x] ** 2 - cv2.Sobel(picture, -1, 1, 0)[y, x] ** 2
    return -float(np.mean(rise**3)), float(np.clip(np.mean(_standard(level) * rise), -0.2, 0.2))


def _layout_signs(lines: list[Line]) -> tuple[float, float]:
    """The last line is shorter than the first, and most scripts are more ragged on the right."""
    ends = np.array([(line.x.min(), line.x.max()) for line in lines])
    lengths = ends[:, 1] - ends[:, 0] + 1
    left, right = np.abs(np.diff(ends, axis=0)).sum(axis=0) + 1
    return (lengths[0] - lengths[-1]) / lengths.max(), (right - left) / (right + left)


def _standard(values: Array) -> Array:
    return np.asarray((values - values.mean()) / (values.std() + 1e-9))
