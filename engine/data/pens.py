"""Draw a tablet's strokes in any pen, so that one hand can be seen in many."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.arrays import Grey

# In the tablet's units a word's small letters are about 80 high. A picture has this many pixels to a unit.
ZOOM = 0.45
# Stroke widths in those units, from a drawing pad's hairline to a felt tip.
THINNEST, THICKEST = 4.0, 15.0
MARGIN = 12
# The dashboard's pad has a pen of 5 pixels, and people fill it with letters about as high as the tablet's.
PAD_PEN = 5
_FRACTION_BITS = 4

Strokes = Sequence[Sequence[float]]


def drawn(xs: Strokes, ys: Strokes, seed: int) -> Grey:
    """A word on white paper, from each stroke's points, in a pen chosen by the seed."""
    random = np.random.default_rng(seed)
    ink = _cover(xs, ys, ZOOM, np.exp(random.uniform(np.log(THINNEST), np.log(THICKEST)))).astype(np.float32)
    grain = cv2.GaussianBlur(random.standard_normal(ink.shape, np.float32), (0, 0), random.uniform(0.6, 3))
    flow = random.uniform(0.6, 1) + max(0, random.uniform(-0.1, 0.2)) * grain / grain.std()
    return np.asarray(255 - ink * flow.clip(0.25, 1), np.uint8)


def on_the_pad(xs: Strokes, ys: Strokes) -> Grey:
    return ~_cover(xs, ys, 1, PAD_PEN)


def _cover(xs: Strokes, ys: Strokes, zoom: float, pen: float) -> Grey:
    # Drawn at twice the size, a pen's width can change by half pixels.
    strokes = [np.column_stack(points) * 2 * zoom for points in zip(xs, ys, strict=True) if len(points[0])]
    if not strokes:
        return np.zeros((2 * MARGIN, 2 * MARGIN), np.uint8)
    corner = np.concatenate(strokes).min(axis=0) - 2 * MARGIN
    width, height = (np.concatenate(strokes).max(axis=0) - corner + 2 * MARGIN).astype(int)
    cover = np.zeros((height, width), np.uint8)
    lines = [((np.vstack([s, s[-1]]) - corner) * 2**_FRACTION_BITS).astype(np.int32) for s in strokes]
    cv2.polylines(cover, lines, False, (255,), round(2 * zoom * pen), cv2.LINE_AA, _FRACTION_BITS)
    return np.asarray(cv2.resize(cover, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
