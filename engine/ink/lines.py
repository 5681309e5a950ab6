"""From the reader's maps to lines, and to the ink that belongs to each. Points are in the maps' pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Array
from engine.ink.maps import Maps
from engine.ink.markup import LineKind, MarkedLine
from engine.ink.mask import handwriting_mask
from engine.nets.sizes import BAND

# These were chosen on the training pages. Lengths are in sizes of the writing.
LEAST_CERTAINTY, SHORT_DOUBT = 0.56, 0.28
"""The mean probability over a band must reach the first, plus the second over the root of its length."""
SHORTEST = 1.0
NEAR, FAR = 1.3, 3.5
"""A stroke belongs to a line if it comes this near to its band, and only as far out as this."""


@dataclass(frozen=True, eq=False)
class Band:
    """The strip of a line in which its small letters stand. `baseline` is (points, 2), from the left."""

    kind: LineKind
    baseline: Array
    height: float

    def outline(self, above: float = 1, below: float = 0) -> Array:
        """A polygon that reaches so many of its heights from the baseline."""
        down = np.array([0, self.height])
        return np.concatenate([self.baseline - above * down, self.baseline[::-1] + below * down])


@dataclass(frozen=True, eq=False)
class Strokes:
    """A line's ink, pixel by pixel. `rise` is from its band's middle, and `blob` tells strokes apart."""

    x: Array
    y: Array
    rise: Array
    blob: Array


def find_bands(maps: Maps) -> list[Band]:
    """From the top of the page."""
    hand, printed = maps.bands
    size, text = maps.size / 2, hand + printed
    # A line is handwriting or print over a stretch of several letters, not letter by letter.
    is_hand = cv2.blur(hand - printed, (int(12 * size) | 1, 3)) > 0
    # Only the crest of each band, so that two lines which touch stay two.
    smooth = cv2.blur(text, (int(2 * size) | 1, 3))
    crest = smooth >= 0.8 * cv2.dilate(smooth, np.ones((int(size) | 1, 1), np.uint8))
    found = cv2.morphologyEx(
        (text > 0.5).view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, int(size) | 1), np.uint8)
    )
    bands = []
    kinds: dict[LineKind, Array] = {"hand": is_hand, "print": ~is_hand}
    for kind, where in kinds.items():
        _, labels, stats, _ = cv2.connectedComponentsWithStats(found & crest & where, connectivity=4)
        for label in np.flatnonzero(stats[1:, 2] >= np.maximum(SHORTEST * size, stats[1:, 3])) + 1:
            left, top, width, height, _ = stats[label]
            window = np.s_[top : top + height, left : left + width]
            own = labels[window] == label
            doubt, certainty = SHORT_DOUBT / np.sqrt(width / size), text[window][own].mean()
            if certainty >= LEAST_CERTAINTY + doubt:
                # What may be either is called print, which does no harm, and which the user can put in.
                surely = hand[window][own].mean() / certainty >= 0.5 + doubt
                bands.append(_traced(kind if surely else "print", own, left, top, size))
    return sorted(bands, key=lambda band: band.baseline[:, 1].mean())


def _traced(kind: LineKind, own: Array, left: int, top: int, size: float) -> Band:
    counts = own.sum(axis=0)
    starts = np.linspace(0, len(counts), max(1, round(len(counts) / (3 * size))), endpoint=False).astype(int)
    middles = np.add.reduceat((np.arange(len(own)) + 0.5) @ own, starts) / np.add.reduceat(counts, starts)
    places = (starts + np.append(starts[1:], len(counts))) / 2
    height = float(np.median(counts)) + 1
    x, y = np.r_[0, places, len(counts)], np.r_[middles[0], middles, middles[-1]] + height / 2
    return Band(kind, 2 * np.column_stack([x + left, y + top]), 2 * height)


def given_band(line: MarkedLine, maps: Maps) -> Band:
    """A line from another tool. If that did not say whether it is handwriting, the network does."""
    baseline = line.baseline[line.baseline[:, 0].argsort()]
    band = Band(line.kind or "hand", baseline, BAND * maps.size)
    x = np.linspace(baseline[0, 0], baseline[-1, 0], 50)
    spots = np.column_stack([np.interp(x, *baseline.T) - band.height / 2, x]) // 2
    rows, columns = spots.clip(0, np.array(maps.bands[0].shape) - 1).astype(int).T
    printed = line.kind is None and maps.bands[1][rows, columns].mean() > 0.5
    return Band("print", baseline, band.height) if printed else band


def share_ink(maps: Maps, bands: Sequence[Band]) -> list[Strokes]:
    """The handwriting of each band. A stroke stays whole, unless it touches several bands."""
    if not bands:
        return []
    drawn = np.zeros(maps.bands[0].shape, np.int32)
    for number, band in enumerate(bands, 1):
        cv2.fillPoly(drawn, [np.round(band.outline() / 2 - 0.5).astype(np.int32)], number)
    drawn[0, 0] = drawn[0, 0] or not drawn.any()  # Given lines may all lie beyond the picture.
    distance, source = cv2.distanceTransformWithLabels(
        (drawn == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    ink = handwriting_mask(maps)
    count, blobs = cv2.connectedComponents(ink)
    y, x = np.divmod(np.flatnonzero(ink.view(bool)), ink.shape[1])
    blob, away = blobs[y, x], 2 * distance[y // 2, x // 2] / maps.size
    owner = drawn[drawn > 0][source[y // 2, x // 2] - 1]

    nearest = np.full(count, np.inf, np.float32)
    np.minimum.at(nearest, blob, away)
    closest = away == nearest[blob]
    lowest, highest = np.full(count, len(bands)), np.zeros(count, int)
    np.minimum.at(lowest, blob[closest], owner[closest])
    np.maximum.at(highest, blob[closest], owner[closest])
    owner = np.where((lowest == highest)[blob], lowest[blob], owner) * ((nearest[blob] < NEAR) & (away < FAR))

    order = np.argsort(owner, kind="stable")
    shares = np.split(order, np.searchsorted(owner[order], np.arange(1, len(bands) + 1)))[1:]
    return [_strokes(band, x[own], y[own], blob[own]) for band, own in zip(bands, shares, strict=True)]


def all_ink(maps: Maps, band: Band, polygon: Array) -> Strokes:
    """Whatever is dark within a polygon, for a line in which the network saw no handwriting."""
    corners = np.round(polygon).astype(np.int32).clip(0, np.array(maps.grey.shape[::-1]) - 1)
    left, top, width, height = cv2.boundingRect(corners)
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [corners - (left, top)], 1)
    _, dark = cv2.threshold(
        maps.grey[top:, left:][:height, :width], 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU
    )
    _, blobs = cv2.connectedComponents(cv2.dilate(dark & inside, np.ones((3, 3), np.uint8)))
    y, x = np.nonzero(blobs)
    return _strokes(band, x + left, y + top, blobs[y, x])


def _strokes(band: Band, x: Array, y: Array, blob: Array) -> Strokes:
    return Strokes(x, y, np.interp(x, *band.baseline.T) - band.height / 2 - y, blob)


def polygon_around(band: Band, strokes: Strokes) -> Array:
    """Holds a line's ink, stretch by stretch. Print has no mask, so it gets the room that letters take."""
    if band.kind == "print" or not len(strokes.x):
        return band.outline(1.7, 0.6)
    left, right = min(band.baseline[0, 0], strokes.x.min()), max(band.baseline[-1, 0], strokes.x.max() + 1)
    x = np.linspace(left, right, max(2, round((right - left) / (2 * band.height))))
    bottom = np.interp(x, *band.baseline.T)
    top, stretch = bottom - band.height, np.searchsorted(x, strokes.x, side="right").clip(1, len(x) - 1)
    for corner in (stretch - 1, stretch):
        np.minimum.at(top, corner, strokes.y.astype(float))
        np.maximum.at(bottom, corner, strokes.y + 1.0)
    return np.column_stack([np.r_[x, x[::-1]], np.r_[top, bottom[::-1]]])
