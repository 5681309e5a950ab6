"""Real pages as training data. Their publishers give lines; which pixels are ink is estimated from those."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Array, Grey
from engine.data.pages import MarkedPage
from engine.ink.canvas import rescale
from engine.ink.markup import MarkedLine
from engine.ink.measures import writing_size
from engine.nets.sizes import BAND
from engine.training.reader.scene import ANY, HAND, PAPER, PRINT, STORED_SIZE, Scene


@dataclass(frozen=True, eq=False)
class Sheet:
    """`layers` is (height, width, 4): a `Scene`'s grey, hand, other and unsure, out of 255."""

    layers: Array
    lines: Array
    size: float
    spots: Array
    """(n, 2): the x and y of points on its lines."""

    def scene(self, side: int, size: float, random: Generator) -> Scene:
        """A square at which the writing has this size. Most lie on writing, and the rest anywhere."""
        zoom = size / self.size
        reach, shape = round(side / zoom), np.array(self.lines.shape[::-1])
        near = self.spots[random.integers(len(self.spots))] + random.uniform(-0.4, 0.4, 2) * reach
        middle = near if random.random() < 0.7 else random.random(2) * shape
        corner = np.round(middle.clip(0, shape - 1) - reach / 2).astype(int)
        low, high = np.maximum(corner, 0), np.minimum(corner + reach, shape)
        start, end = (np.round((edge - corner) * side / reach).astype(int) for edge in (low, high))
        window, wanted = np.s_[low[1] : high[1], low[0] : high[0]], tuple(end - start)
        margins = (start[1], side - end[1], start[0], side - end[0])
        method = cv2.INTER_AREA if zoom < 0.75 else cv2.INTER_LINEAR
        layers = cv2.resize(self.layers[window], wanted, interpolation=method)
        layers = cv2.copyMakeBorder(layers, *margins, cv2.BORDER_REPLICATE)
        lines = cv2.resize(self.lines[window], wanted, interpolation=cv2.INTER_NEAREST_EXACT)
        lines = cv2.copyMakeBorder(lines, *margins, cv2.BORDER_CONSTANT)
        grey, hand, other, unsure = (layer / np.float32(255) for layer in cv2.split(layers))
        return Scene(grey, hand, other, unsure, lines, (lines == 0).view(np.uint8), (size, size), 0.5)


def labelled_sheet(page: MarkedPage) -> Sheet:
    grey, lines = page.read()
    size = _size(grey, lines)
    zoom = min(1, STORED_SIZE / size)
    grey, size = rescale(grey, zoom), size * zoom
    labels, inside = np.full_like(grey, PAPER), np.zeros_like(grey)
    bands = np.zeros_like(grey)
    for line in lines:
        label = PRINT if line.kind == "print" else HAND
        cv2.fillPoly(inside, [np.round(line.polygon * zoom).astype(np.int32)], label)
        baseline = line.baseline * zoom
        along = (baseline[-1] - baseline[0]) / max(float(np.linalg.norm(baseline[-1] - baseline[0])), 1)
        # Some publishers' baselines run backwards, so only a steep one says which side its writing is on.
        along = -along if along[0] < -0.7 else along
        band = np.concatenate([baseline, baseline[::-1] + BAND * size * np.array([along[1], -along[0]])])
        cv2.fillPoly(bands, [np.round(band).astype(np.int32)], label)
    depth = _depth(grey, size)
    full = np.quantile(depth[bands > 0], 0.92)
    marks, dark = depth > 0.22 * full, depth > 0.45 * full
    near = cv2.dilate((inside == HAND).view(np.uint8), _box(size / 2, size / 2)).view(bool)
    hand = dark & (inside == HAND) & ~_ruling(dark, size)
    # Publishers leave out printed headings and stamps, so a mark outside their lines may be print.
    labels[cv2.dilate((dark & (inside == 0) & ~near).view(np.uint8), _box(size / 2, size)) > 0] = (
        PAPER | PRINT
    )
    # Nobody draws a baseline to the pixel.
    labels[cv2.dilate(bands, _box(size / 7, size / 2)) > 0] = ANY
    labels = np.where(bands > 0, bands, labels)
    layers = [grey, *(255 * mask.view(np.uint8) for mask in (hand, marks & ~near, marks & near & ~hand))]
    return Sheet(cv2.merge(layers), labels, size, np.argwhere(bands[::8, ::8])[:, ::-1] * 8)


def _size(grey: Grey, lines: list[MarkedLine]) -> float:
    """The median size of the lines' writing, each measured along its baseline and within its polygon."""
    heights = [
        cv2.contourArea(line.polygon.astype(np.float32)) / np.ptp(line.polygon[:, 0]) for line in lines
    ]
    depth = _depth(grey, float(np.median(heights)))
    sizes, lengths = [], []
    for line in lines:
        polygon = np.round(line.polygon).astype(np.int32).clip(0, np.array(grey.shape[::-1]) - 1)
        left, top, width, height = cv2.boundingRect(polygon)
        own = cv2.fillPoly(np.zeros((height, width), np.uint8), [polygon - (left, top)], 1)
        crop = depth[top : top + height, left : left + width] * own
        y, x = np.nonzero(crop > 0.5 * np.quantile(crop, 0.98))
        if len(x) and width > height:
            baseline = line.baseline[line.baseline[:, 0].argsort()]
            rise = y - np.interp(x + left, *baseline.T)
            sizes.append(writing_size(np.bincount((rise - rise.min()).astype(int))))
            lengths.append(width)
    return float(np.quantile(sizes, 0.5, weights=lengths, method="inverted_cdf"))


def _depth(grey: Grey, size: float) -> Array:
    paper = cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_CLOSE, _box(size, size))
    return cv2.bitwise_not(cv2.divide(grey, np.maximum(paper, 1), scale=255))


def _ruling(dark: Array, size: float) -> Array:
    """Runs too long and straight to be sure that a pen made them."""
    thick = cv2.dilate(dark.view(np.uint8), _box(2, 2))
    across, down = (
        cv2.morphologyEx(thick, cv2.MORPH_OPEN, box) for box in (_box(1, 7 * size), _box(4 * size, 1))
    )
    return np.asarray((across | down) > 0)


def _box(height: float, width: float) -> Array:
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)
