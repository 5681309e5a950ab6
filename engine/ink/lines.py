"""Share out the strokes of a straightened sheet among its lines of writing, and drop what is not writing."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Array
from engine.ink.strokes import stroke_width


@dataclass(frozen=True, eq=False)
class Line:
    """The pixels of one line. Each field is (pixels,)."""

    x: Array
    y: Array
    rise: Array
    """How far the pixel lies below the line's middle, which may wander."""
    blob: Array
    """The number of the connected stroke that it is part of."""


def find_lines(mask: Array) -> list[Line]:
    """The lines, from the top. They are the ridges of the ink's density, once it is smeared sideways."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    stroke = stroke_width(mask)
    width, height, area = stats[:, 2:].T
    longer = np.maximum(width, height)
    letter = longer >= 2.4 * stroke
    letter[0] = False
    # Dust and what is left of ruling are dots and dashes. Writing has at least one stroke that turns.
    if not (
        letter & (np.minimum(width, height) >= max(5, 1.4 * stroke)) & (area < 0.9 * width * height)
    ).any():
        return []
    # The square root keeps both a crowd of dots and one large drawing from deciding.
    size = max(_median(height[letter], np.sqrt(area[letter])), 3 * stroke)
    stray = _stray(stats, size, stroke, mask.shape)
    x, y = np.asarray(cv2.findNonZero(mask), np.intp).reshape(-1, 2).T
    blob: Array = labels[y, x]
    x, y, blob = (values[~stray[blob]] for values in (x, y, blob))
    if not letter[blob].any():
        return []

    cell = max(1.0, size / 6)
    column, row = (x / (2 * cell)).astype(np.intp), (y / cell).astype(np.intp)
    ridges = _ridges(column, row, letter[blob], size / cell)
    distance, nearest = cv2.distanceTransformWithLabels(1 - ridges, cv2.DIST_L2, 5)
    ridge = _whole_strokes(nearest[row, column], blob, height > 1.5 * size)
    away = np.bincount(blob, distance[row, column])[blob] / area[blob] * cell
    ridge[(away > 2.5 * size) | ~_by_a_letter(column, row, blob, letter)] = 0

    order = np.argsort(ridge, kind="stable")
    groups = [
        group for group in np.split(order, np.flatnonzero(np.diff(ridge[order])) + 1) if ridge[group[0]]
    ]
    rows = _in_rows(groups, x, y, size)
    return [Line(x[own], y[own], _rise(x[own], y[own], size), blob[own]) for own in rows]


def _median(values: Array, weights: Array) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _stray(stats: Array, size: float, stroke: float, shape: tuple[int, ...]) -> Array:
    """Per blob: is it a frame, a scanner's edge, a punched hole or a blot?"""
    left, top, width, height, area = stats.T
    longer, shorter = np.maximum(width, height), np.minimum(width, height)
    at_edge = (left == 0) | (top == 0) | (left + width == shape[1]) | (top + height == shape[0])
    frame = (height > 8 * size) & (area < 3 * stroke * (width + height))
    sliver = (longer > np.where(at_edge, 3, 8) * size) & (shorter < 0.4 * size)
    blot = (shorter > 4 * stroke) & (area > 0.7 * width * height)
    return np.asarray(frame | sliver | blot)


def _by_a_letter(column: Array, row: Array, blob: Array, letter: Array) -> Array:
    """Per pixel: does its blob come within a few cells of a letter, as a dot does and a speck does not?"""
    grid = np.zeros((row.max() + 1, column.max() + 1), np.uint8)
    grid[row[letter[blob]], column[letter[blob]]] = 1
    return np.asarray(np.bincount(blob, cv2.dilate(grid, np.ones((9, 5), np.uint8))[row, column])[blob] > 0)


def _ridges(column: Array, row: Array, weight: Array, size: float) -> Array:
    """1 along the middle of each line, on a grid whose cells are twice as wide as high."""
    shape = (row.max() + 1, column.max() + 1)
    density = (
        np.bincount(row * shape[1] + column, weight, shape[0] * shape[1]).reshape(shape).astype(np.float32)
    )
    size = min(size, 0.55 * _pitch(density))
    smeared = cv2.GaussianBlur(
        density, (0, 0), sigmaX=1.3 * size, sigmaY=0.4 * size, borderType=cv2.BORDER_CONSTANT
    )
    crest = smeared >= cv2.dilate(smeared, np.ones((int(2 * size) | 1, 1), np.uint8))
    # A long loop or a stray mark makes a low ridge of its own beside the line that it belongs to.
    beside = cv2.dilate(smeared, np.ones((int(4 * size) | 1, 1), np.uint8))
    least = np.maximum(0.15 * np.median(smeared[row, column][weight]), 0.3 * beside)
    return np.asarray(crest & (smeared >= least)).view(np.uint8)


def _pitch(density: Array) -> float:
    """The distance between lines, in rows, where it is regular. Lines that touch make strokes look taller."""
    strips = np.add.reduceat(density, np.arange(0, density.shape[1], 32), axis=1)
    spectrum = np.fft.rfft(strips, 2 * len(strips), axis=0)
    echo = np.fft.irfft(np.square(np.abs(spectrum)).sum(axis=1))[: len(strips)]
    rebound = echo - np.minimum.accumulate(echo)
    peaks = np.flatnonzero((rebound[1:-1] > 0.1 * echo[0]) & (echo[1:-1] > echo[2:])) + 1
    return float(peaks[0]) if len(peaks) else np.inf


def _whole_strokes(ridge: Array, blob: Array, tall: Array) -> Array:
    """Give each blob whole to the ridge that most of it is near, unless it is two lines that touch."""
    span = int(ridge.max()) + 1
    pairs, pair, votes = np.unique(
        blob.astype(np.int64) * span + ridge, return_inverse=True, return_counts=True
    )
    order = np.argsort(votes, kind="stable")
    winner, most = np.zeros((2, len(tall)), np.intp)
    winner[pairs[order] // span], most[pairs[order] // span] = pairs[order] % span, votes[order]
    return np.where(tall[blob] & (votes[pair] > 0.4 * most[blob]), ridge, winner[blob])


def _in_rows(groups: list[Array], x: Array, y: Array, size: float) -> list[Array]:
    """Join the stretches of one line, which a wide space or a step in the writing has parted."""
    rows: list[list[Array]] = []
    ends: list[tuple[float, float]] = []
    for group in sorted(groups, key=lambda group: x[group].min()):
        across, down = x[group], y[group]
        left, right = across.min(), across.max()
        start = down[across <= left + 4 * size].mean()
        end = right, down[across >= right - 4 * size].mean()
        steps = [abs(height - start) if reached < left + 3 * size else np.inf for reached, height in ends]
        if steps and min(steps) < 0.9 * size:
            index = int(np.argmin(steps))
            rows[index].append(group)
            ends[index] = end
        else:
            rows.append([group])
            ends.append(end)
    return sorted((np.concatenate(row) for row in rows), key=lambda own: y[own].mean())


def _rise(x: Array, y: Array, size: float) -> Array:
    column = ((x - x.min()) / size).astype(np.intp)
    sums = np.stack([np.bincount(column, y), np.bincount(column)])
    total, count = cv2.GaussianBlur(sums, (13, 1), 2.5, borderType=cv2.BORDER_CONSTANT)
    return np.asarray(y - total[column] / count[column])
