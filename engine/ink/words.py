"""Cut lines at their spaces, into pieces about as long as a word.

Lengths are in spreads: the standard deviation of the ink's height, which is also the encoder's unit. It
needs no dpi, and means the same in every script.
"""

import cv2
import numpy as np

from engine.arrays import Array
from engine.ink.lines import Strokes
from engine.ink.measures import trail

SHORTEST, LONGEST = 4.5, 28.0
"""Most IAM words are wider than the first, and all but the longest narrower than the second."""

OVERLONG = 0.35
"""A piece longer than `LONGEST` by this share is cut even through a stroke."""

SPACE = 1.9
"""A gap this wide parts two words in most hands, and two letters in few."""

ONE_WORD = 38.0, 66.0
"""Writing narrower than the first is one word whatever its gaps, and wider than the second never is."""

MOST_STROKES, LONGEST_TRAIL = 29, 600
"""Strokes met along its middle, and pen trail in stroke widths, of the longest DHSD place names."""

SHORT_TRAIL = 220
"""In stroke widths, the pen trail that nine in ten IAM words stay under."""


def is_one_word(mask: Array) -> bool:
    """Whether this ink is one band with at most one space in it, such as a word or a name."""
    rows, columns = mask.sum(axis=1, dtype=np.int32), np.flatnonzero(mask.any(axis=0))
    if len(columns) == 0:
        return False
    heights, above = np.arange(len(rows)), np.cumsum(rows)
    total = float(above[-1])
    spread = np.sqrt(rows @ np.square(heights - rows @ heights / total) / total) + 0.5
    first, last = np.searchsorted(above, [0.15 * total, 0.85 * total])
    crossings = (np.count_nonzero(mask[1:] > mask[:-1]) + np.count_nonzero(mask[0])) / len(columns)
    if crossings > 2.8 or rows[first : last + 1].min() < 0.04 * rows.max():
        return False
    strokes = np.count_nonzero(mask[:, 1:] > mask[:, :-1]) * (rows @ (rows / total)) / total
    if strokes > MOST_STROKES or (length := trail(mask)) > LONGEST_TRAIL:
        return False
    gaps = np.diff(columns) - 1
    gaps = gaps[gaps > 0]
    if length > SHORT_TRAIL and len(gaps) >= 3:
        # Words that step up and down swell the spread, but not the height of the ink in each column.
        tall = np.quantile((len(mask) - mask[::-1].argmax(axis=0) - mask.argmax(axis=0))[columns], 0.75)
        if np.ptp(columns) > 24 * tall and (gaps > 0.5 * tall).sum() >= 3:
            return False
    width = (columns[-1] - columns[0]) / spread
    if not ONE_WORD[0] < width < ONE_WORD[1]:
        return bool(width <= ONE_WORD[0])
    return len(gaps) < 2 or bool((gaps > max(SPACE * spread, 2 * np.quantile(gaps, 0.3))).sum() < 2)


def cut_words(lines: list[Strokes]) -> list[list[Array]]:
    """For each line, its words from the left, each as indices into the line's pixels. Specks are left out."""
    if not lines or (len(lines) == 1 and is_one_word(_skeleton(lines[0]))):
        return [[np.arange(len(line.x))] for line in lines]
    spread = max(1.0, _typical([line.rise.std() for line in lines], lines))
    gaps = [_gaps(line, spread) for line in lines]
    space = _space(np.concatenate([widths for _, widths, _ in gaps]) / spread) * spread
    words = [_cut(line, *found, space, spread) for line, found in zip(lines, gaps, strict=True)]
    sizes = np.array([len(word) for line in words for word in line])
    usual = np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf")
    return [
        [word for word in own if len(word) > 0.12 * usual and np.ptp(line.y[word]) + 1 >= 1.2 * spread]
        for line, own in zip(lines, words, strict=True)
    ]


def _skeleton(line: Strokes) -> Array:
    """The line's mask, without the rim of paper that the reader keeps beside each stroke."""
    mask = np.zeros((np.ptp(line.y) + 3, np.ptp(line.x) + 3), np.uint8)
    mask[line.y - line.y.min() + 1, line.x - line.x.min() + 1] = 1
    return cv2.erode(mask, np.ones((3, 3), np.uint8))


def _typical(values: list[float], lines: list[Strokes]) -> float:
    return float(np.quantile(values, 0.5, weights=[len(line.x) for line in lines], method="inverted_cdf"))


def _gaps(line: Strokes, spread: float) -> tuple[Array, Array, Array]:
    """The middles and widths of the gaps in a line's core, and the place along it that each pixel goes with.

    Only the core counts, because slanted loops and tails reach over spaces. A stroke stays whole, unless it
    is too long for a word.
    """
    _, blob = np.unique(line.blob, return_inverse=True)
    core = np.abs(line.rise) <= 1.2 * max(spread, np.abs(line.rise).min())
    weight = core + 1e-6
    place = (np.bincount(blob, line.x * weight) / np.bincount(blob, weight))[blob]
    overlong = (
        np.sqrt(12 * np.bincount(blob, np.square(line.x - place)) / np.bincount(blob)) > LONGEST * spread
    )
    place = np.where(overlong[blob], line.x, place)
    left, right = np.full(blob.max() + 1, np.inf), np.full(blob.max() + 1, -np.inf)
    np.minimum.at(left, blob[core], line.x[core].astype(float))
    np.maximum.at(right, blob[core], line.x[core].astype(float))
    order = np.argsort(left)[: np.isfinite(left).sum()]
    starts, ends = left[order][1:], np.maximum.accumulate(right[order])[:-1]
    open_ = starts > ends
    return ((starts + ends) / 2)[open_], (starts - ends)[open_], place


def _space(gaps: Array) -> float:
    """The gap that best parts this hand's letters from its words, by two means (Ridler and Calvard 1978)."""
    gaps = np.minimum(gaps, 3 * SPACE)
    space = min(SPACE, gaps.mean()) if len(gaps) else SPACE
    for _ in range(5):
        if (gaps > space).any() and (gaps <= space).any():
            space = (gaps[gaps > space].mean() + gaps[gaps <= space].mean()) / 2
    return float(np.clip(space, 0.4 * SPACE, 1.5 * SPACE))


def _cut(
    line: Strokes, middles: Array, widths: Array, place: Array, space: float, spread: float
) -> list[Array]:
    """Cut at the widest gaps first, so that a short word stays with its nearer neighbour."""
    words = []
    waiting = [np.arange(len(line.x))]
    while waiting:
        word = waiting.pop()
        x, at = line.x[word], place[word]
        left, right = x.min(), x.max()
        inside = (middles > at.min()) & (middles < at.max())
        room = np.minimum(middles - left, right - middles) - widths / 2 >= SHORTEST * spread
        # The further a piece is over a word's length, the narrower the gap that will do.
        excess = (right - left) / (LONGEST * spread) - 1
        enough = space * np.clip(1 - excess / OVERLONG, 0, 1)
        allowed = inside & ((room & (widths >= enough)) | (widths > 4 * SPACE * spread))
        if allowed.any():
            cut = middles[allowed][widths[allowed].argmax()]
        elif excess > OVERLONG:
            third = (right - left) // 3
            cut = left + third + np.bincount(x - left)[third:-third].argmin()
            at = x
        else:
            words.append(word)
            continue
        waiting += [word[at > cut], word[at <= cut]]
    return words
