"""Which pixels are handwriting: the network's word where marks meet, and whole strokes where they don't."""

import cv2
import numpy as np

from engine.arrays import Array
from engine.ink.maps import Maps
from engine.nets.sizes import READER_SIZE

# Chosen on development writers' pages, clean and ruled. All are of a pixel's chance over the surest nearby.
SURE, REJECTED = 0.45, 0.04
WHOLE, MOST_REJECTED = 0.35, 0.08
"""A mark is kept whole if its mean is over the first, and no more than the second's share is rejected."""

LEAST_SUREST = 0.2
MARK = 0.3
"""A mark has at least this share of the handwriting's darkness."""


def handwriting_mask(maps: Maps) -> Array:
    """1 on the handwriting, and on the rim of paper beside it."""
    chance = 0.5 + 0.5 * np.tanh(maps.ink_logits / 2)
    # Where the network doubts a whole line, it doubts each stroke too. Whether the line counts is settled
    # apart, so a pixel is judged against the surest one nearby.
    surest = cv2.dilate(chance, np.ones((READER_SIZE, 2 * READER_SIZE + 1), np.uint8))
    chance /= np.maximum(surest, LEAST_SUREST)
    sure: Array = chance > SURE
    if not sure.any():
        return sure.view(np.uint8)
    depth = cv2.morphologyEx(maps.grey, cv2.MORPH_BLACKHAT, np.ones((READER_SIZE, READER_SIZE), np.uint8))
    marked = depth > MARK * np.quantile(depth[sure][::7], 0.9)
    count, marks = cv2.connectedComponents(marked.view(np.uint8))
    mark, own = marks[marked], chance[marked]
    area, total, rejected = (np.bincount(mark, weights, count) for weights in (None, own, own < REJECTED))
    whole = np.zeros_like(marked)
    whole[marked] = ((total > WHOLE * area) & (rejected <= MOST_REJECTED * area))[mark]
    rim = cv2.dilate(whole.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool) & ~marked
    return np.asarray(sure | whole | rim).view(np.uint8)
