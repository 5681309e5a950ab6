"""From a scan or a photo to a flat sheet: dark ink on white paper, with no shadow and no desk around it."""

import cv2
import numpy as np

from engine.arrays import Array, Grey

WORKING_PIXELS = 18_000_000
"""A3 at 300 dpi. Anything finer adds nothing that the encoder sees, and costs memory."""

THUMBNAIL = 640
"""The long side at which light and the sheet's outline are judged."""

REACH = 27
"""In thumbnail pixels: a dark mark narrower than this is ink, and a wider one is shadow or desk."""

DARKEST_WHITE = 150
"""Paper lighter than this carries dark ink. Darker paper may be a negative, or in poor light."""


def flat_sheet(grey: Grey) -> Grey:
    """The sheet in a picture of either polarity, seen square on, with its paper made white."""
    grey = within(grey, WORKING_PIXELS)
    small = _shrunk(grey, round(max(grey.shape) / THUMBNAIL))
    reach = int(np.clip(min(small.shape) / 2, 9, REACH)) | 1
    if _ink_is_light(small, reach):
        grey, small = 255 - grey, 255 - small
    paper = _paper(small, reach)
    # Eroding puts the doubt along a shadow's edge on the side of paper, or the edge would be drawn as ink.
    light = cv2.resize(cv2.erode(paper, np.ones((5, 5), np.uint8)), grey.shape[::-1])
    flat: Array = cv2.divide(np.maximum(grey, 1), np.maximum(light, 1), scale=255)
    outline = _outline(small, paper)
    return flat if outline is None else _cut_out(flat, outline, small.shape)


def within(grey: Grey, pixels: int) -> Grey:
    """The picture, reduced if it has more pixels than this."""
    return _shrunk(grey, int(np.ceil(np.sqrt(grey.size / pixels))))


def _shrunk(grey: Grey, factor: int) -> Grey:
    factor = min(factor, *grey.shape)
    if factor <= 1:
        return grey
    height, width = grey.shape[0] // factor, grey.shape[1] // factor
    # A whole factor takes OpenCV's fast path.
    whole = grey[: height * factor, : width * factor]
    return np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def _ink_is_light(small: Grey, reach: int) -> bool:
    """Ink is whatever thin thing departs from its surroundings. The middle counts most."""
    height, width = small.shape
    if np.median(small[height // 4 : -height // 4, width // 4 : -width // 4]) > DARKEST_WHITE:
        return False
    around = cv2.medianBlur(np.pad(small, reach, "reflect"), reach)[reach:-reach, reach:-reach]
    # Clipped, or the corners of a sheet on a black desk would outweigh a word in pencil.
    departure = np.clip(small.astype(np.float32) - around, -50, 50)
    down, across = np.hanning(height + 2)[1:-1], np.hanning(width + 2)[1:-1]
    return bool(down @ (departure * departure * departure) @ across > 0)


def _paper(small: Grey, reach: int) -> Grey:
    """The picture with its writing wiped. Beyond it lies black, so a scanner's dark edge is no stroke."""
    padded = np.pad(cv2.blur(small, (3, 3)), reach)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    return np.ascontiguousarray(closed[reach:-reach, reach:-reach])


def _outline(small: Grey, paper: Grey) -> Array | None:
    """The convex outline of a sheet that lies on something darker, if there is one.

    No one grey parts a shadowed sheet from its desk, but an edge does. A hard shadow adds edges of its own,
    so the sheet may be several smooth regions.
    """
    window = np.ones((5, 5), np.uint8)
    smooth = cv2.dilate(paper, window) <= 1.06 * cv2.erode(paper, window) + 2
    count, labels, stats, _ = cv2.connectedComponentsWithStats(smooth.view(np.uint8), connectivity=4)
    large = [label for label in range(1, count) if stats[label, cv2.CC_STAT_AREA] > 0.03 * paper.size]
    if not large or smooth.mean() > 0.997:
        return None
    roughness = 1 - small / np.maximum(paper, 1)
    rough = {label: np.quantile(roughness[labels == label], 0.3) for label in large}
    papers = {label for label in large if rough[label] < min(rough.values()) + 0.03}
    enclosed = papers - {*labels[0], *labels[-1], *labels[:, 0], *labels[:, -1]}
    whole = stats[list(enclosed), cv2.CC_STAT_AREA].sum() > 0.1 * paper.size
    hull = cv2.convexHull(
        cv2.findNonZero(np.isin(labels, list(enclosed if whole else papers)).view(np.uint8))
    )
    inside = cv2.fillConvexPoly(np.zeros_like(small), hull, 1).view(bool)
    if inside.all() or np.median(small[~inside]) > 0.88 * np.median(small[inside]):
        return None
    # Where the sheet runs off the picture, what is darker may be more of it in shadow, unless it is rough.
    return hull if whole or np.quantile(roughness[~inside], 0.3) > min(rough.values()) + 0.03 else None


def _cut_out(flat: Array, hull: Array, shape: tuple[int, ...]) -> Grey:
    """Whiten all but the sheet, and undo its perspective if four corners are in sight."""
    inside = cv2.erode(cv2.fillConvexPoly(np.zeros(shape, np.uint8), hull, 255), np.ones((5, 5), np.uint8))
    flat = cv2.max(flat, cv2.resize(255 - inside, flat.shape[::-1], interpolation=cv2.INTER_NEAREST))
    corners = cv2.approxPolyDP(hull, 0.01 * cv2.arcLength(hull, True), True)[:, 0].astype(np.float32)
    if len(corners) != 4 or (corners <= 0).any() or (corners >= np.array(shape[::-1]) - 1).any():
        return np.asarray(flat, np.uint8)
    corners = (corners + 0.5) * np.divide(flat.shape, shape)[::-1]
    offsets = corners - corners.mean(axis=0)
    corners = corners[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    corners = np.roll(corners, -np.argmax(np.roll(corners, -1, axis=0)[:, 0] - corners[:, 0]), axis=0)
    top, right, bottom, left = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    width, height = round((top + bottom) / 2), round((left + right) / 2)
    square = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    warp = cv2.getPerspectiveTransform(corners.astype(np.float32), square)
    return np.asarray(cv2.warpPerspective(flat, warp, (width, height), borderValue=255), np.uint8)
