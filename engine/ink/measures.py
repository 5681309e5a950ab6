"""Measures of ink that need no dpi, and mean the same in every script."""

import numpy as np

from engine.arrays import Array


def writing_size(rows: Array) -> float:
    """The height of the even band that would hold this ink as densely, given the ink in each row of a line.

    It is about one and a half times the height of a small letter.
    """
    rows = rows.astype(np.float64) + 1e-9
    return float(rows.sum() ** 2 / (rows @ rows))


def stroke_width(mask: Array) -> float:
    """Twice the area over the perimeter. By Crofton's formula, that is pi/2 per run in a row or column."""
    runs = np.count_nonzero(mask[1:] > mask[:-1]) + np.count_nonzero(mask[:, 1:] > mask[:, :-1])
    runs += np.count_nonzero(mask[0]) + np.count_nonzero(mask[:, 0])
    return max(1.0, float(4 / np.pi * np.count_nonzero(mask) / max(int(runs), 1)))


def trail(mask: Array) -> float:
    """How far the pen went, in stroke widths: the amount of writing, whatever the resolution."""
    return int(np.count_nonzero(mask)) / stroke_width(mask) ** 2
