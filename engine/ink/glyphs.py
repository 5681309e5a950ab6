"""Prepares pictures of single characters for the Siamese networks, in the paper's way and in ours."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from engine.arrays import Array, Grey, Ink
from engine.nets.sizes import GLYPH_SIDE

PAPER_SIDE = 105
# The ink's longer side within GLYPH_SIDE. The margin keeps distorted training glyphs in the frame.
SPAN = 38
# No published digit set is larger than this. Larger pictures are scans or photos, and may be unevenly lit.
PHOTO_SIDE = 128
WORKING_SIDE = 256
# Below this range of grey levels a picture holds only noise.
LEAST_CONTRAST = 12
# A piece with less than this share of the ink is dirt. The dots of 六 hold about a tenth each.
SPECK = 0.025
# Strokes that enclose more holes than 四 does are speckled, and are closed up. Closing all would lose loops.
MOST_LOOPS = 3
# Less than a stroke of its own: each bar of a Ge'ez digit, which is not to be joined, holds a quarter.
CRUMB = 0.15

# Each of a pixel's neighbours as one bit, clockwise from north.
NEIGHBOURS = ((128, 1, 2), (64, 0, 4), (32, 16, 8))


def paper_glyph(grey: Grey) -> Ink:
    """The numeral paper's section VI-B: polarity by histogram (eq. 2), Otsu, then 105 x 105 bilinear."""
    white_background = np.count_nonzero(grey < 128) <= np.count_nonzero(grey >= 128)
    _, ink = cv2.threshold(255 - grey if white_background else grey, 0, 255, cv2.THRESH_OTSU)
    return np.asarray(cv2.resize(ink, (PAPER_SIDE, PAPER_SIDE), interpolation=cv2.INTER_LINEAR), np.uint8)


def clean_glyphs(greys: Sequence[Grey]) -> Array:
    """(pictures, 48, 48) uint8 ink, cropped and redrawn with one pen. A blank picture gives all zeros.

    The paper is whichever tone holds the border. Where ink fills the frame the border can't tell, and the
    picture follows the rest of its set. The set also says whether pictures have margins, in which case a
    mark on the edge is no part of the character.
    """
    readings = [_both_polarities(shrink(grey)) for grey in greys]
    darkness = np.array([_dark_border(*reading) for reading in readings])
    clear = np.abs(darkness - 0.5) > 0.4
    dark_paper = np.where(clear, darkness, np.median(darkness)) > 0.5
    inks = [reading[int(dark)] for reading, dark in zip(readings, dark_paper, strict=True)]
    margins = np.mean([_border(ink).max() < ink.max() / 2 for ink in inks]) > 0.5
    return np.stack([_redraw(ink, bool(margins)) for ink in inks])


def shrink(grey: Grey) -> Grey:
    """The picture at no more than the size that preparation works at."""
    factor = WORKING_SIDE / max(grey.shape)
    size = [max(1, round(length * factor)) for length in grey.shape[::-1]]
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8) if factor < 1 else grey


def _both_polarities(grey: Grey) -> tuple[Array, Array]:
    """The ink if it is darker than the paper, and the ink if it is lighter."""
    if max(grey.shape) <= PHOTO_SIDE:
        return grey.max() - grey, grey - grey.min()
    reach = np.ones((max(grey.shape) // 2 | 1,) * 2, np.uint8)
    return cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, reach), cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, reach)


def _dark_border(dark_ink: Array, light_ink: Array) -> float:
    """0 where the border is wholly of the light tone, 1 where it is wholly of the dark one."""
    dark, light = int(_border(dark_ink).sum()), int(_border(light_ink).sum())
    return dark / (dark + light) if dark + light else 0.5


def _border(picture: Array) -> Array:
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def _isolate(ink: Array, margins: bool) -> tuple[Array, float]:
    """The character's ink, cropped, without dirt or the edges of a form's box; and the level of a stroke."""
    level, mask = cv2.threshold(ink, 0, 1, cv2.THRESH_OTSU)
    joined = cv2.dilate(mask, np.ones((2, 2), np.uint8))
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(joined)
    areas = stats[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    if margins and count > 2:
        rows, columns = (slice(length // 5, length - length // 5) for length in ink.shape)
        central = np.bincount(pieces[rows, columns].ravel(), minlength=count) > 0
        if central[1:].any():
            areas[(np.bincount(_border(pieces), minlength=count) > 0) & ~central] = 0
    kept = (areas >= min(SPECK * areas.sum(), areas.max())).take(np.asarray(pieces, np.intp))
    ink, mask = np.where(kept | (mask == 0), ink, 0), mask * kept
    # Crumbs that lie one pixel from a stroke were broken off by the scan, and the gaps are mended.
    parts = cv2.connectedComponentsWithStats(mask)[2][1:, cv2.CC_STAT_AREA]
    if len(parts) >= cv2.connectedComponents(joined * kept)[0] and parts.min() < CRUMB * parts.sum():
        ink, mask = cv2.dilate(ink, np.ones((2, 2), np.uint8)), joined * kept
    x, y, width, height = cv2.boundingRect(mask)
    # Otsu's level for a picture of two tones is the lower tone. Resampling needs one between them.
    return ink[y : y + height, x : x + width], max(level, int(ink.max()) / 3)


def _redraw(ink: Array, margins: bool) -> Array:
    glyph: Array = np.zeros((GLYPH_SIDE, GLYPH_SIDE), np.uint8)
    if ink.max() < LEAST_CONTRAST:
        return glyph
    crop, level = _isolate(ink, margins)
    factor = SPAN / max(crop.shape)
    # Some sets squeeze their digits and others stretch them to a square. Taking the root of the aspect
    # ratio halves that difference, and still tells a stroke from a ring.
    size = [max(1, round(SPAN * (length / max(crop.shape)) ** 0.5)) for length in crop.shape[::-1]]
    if factor < 1:
        # Thin strokes would fade when averaged, so whatever ink touches counts.
        strokes = (
            cv2.resize(np.uint8(255) * (crop > level), size, interpolation=cv2.INTER_AREA) > 128 * factor
        )
    else:
        strokes = cv2.resize(crop, size, interpolation=cv2.INTER_CUBIC) > level
    top, left = (GLYPH_SIDE - strokes.shape[0]) // 2, (GLYPH_SIDE - strokes.shape[1]) // 2
    glyph[top : top + strokes.shape[0], left : left + strokes.shape[1]] = strokes
    if cv2.connectedComponents(1 - glyph, connectivity=4)[0] > 1 + MOST_LOOPS:
        glyph = cv2.morphologyEx(glyph, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    # Pinholes and ragged edges would become loops and spurs of the skeleton.
    glyph |= cv2.GaussianBlur(glyph * np.uint8(255), (5, 5), 1.2) > 150
    # A blot, such as the Arabic zero, has no stroke to follow. It becomes a dot.
    depth = cv2.distanceTransform(glyph, cv2.DIST_L2, 3)
    path = (depth > depth.max() - 3).astype(np.uint8) if depth.max() > SPAN / 3 else skeleton(glyph)
    pen = cv2.GaussianBlur(path * np.uint8(255), (5, 5), 0.9)
    return cv2.convertScaleAbs(pen, alpha=2.5)


def skeleton(mask: Array) -> Array:
    """Thins strokes of 1s on 0s to one pixel, and keeps them joined (Guo and Hall 1989, algorithm A1)."""
    bits, tables = _thinning()
    remaining = -1
    while remaining != (remaining := cv2.countNonZero(mask)):
        for table in tables:
            mask = mask & cv2.LUT(cv2.filter2D(mask, -1, bits, borderType=cv2.BORDER_CONSTANT), table)
    return mask


@cache
def _thinning() -> tuple[Array, list[Array]]:
    """The kernel that numbers each neighbourhood, and for both half-steps whether its centre stays."""
    n, ne, e, se, s, sw, w, nw = (np.arange(256) >> bit & 1 == 1 for bit in range(8))
    crossings = np.sum([~n & (ne | e), ~e & (se | s), ~s & (sw | w), ~w & (nw | n)], axis=0)
    neighbours = np.minimum(
        np.sum([nw | n, ne | e, se | s, sw | w], axis=0), np.sum([n | ne, e | se, s | sw, w | nw], axis=0)
    )
    spare = (crossings == 1) & (neighbours >= 2) & (neighbours <= 3)
    sheltered = ((s | sw | ~nw) & w, (n | ne | ~se) & e)
    return np.array(NEIGHBOURS, np.float32), [(~spare | side).astype(np.uint8) for side in sheltered]
