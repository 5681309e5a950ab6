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


def flat_sheet(grey: Grey) -> Grey:
    """The sheet in a picture of either polarity, seen square on, with its paper made white."""
    grey = _shrunk(grey, int(np.ceil(np.sqrt(grey.size / WORKING_PIXELS))))
    small = _shrunk(grey, round(max(grey.shape) / THUMBNAIL))
    reach = max(5, round(REACH * max(small.shape) / THUMBNAIL)) | 1
    if _ink_is_light(small, reach):
        grey, small = 255 - grey, 255 - small
    paper = cv2.morphologyEx(cv2.blur(small, (3, 3)), cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    # Eroding puts the doubt along a shadow's edge on the side of paper, or the edge would be drawn as ink.
    light = cv2.resize(cv2.erode(paper, np.ones((5, 5), np.uint8)), grey.shape[::-1])
    flat = cv2.divide(cv2.max(grey, 1), cv2.max(light, 1), scale=255)
    outline = _outline(small, paper)
    return flat if outline is None else _cut_out(flat, outline, small.shape)


def _shrunk(grey: Grey, factor: int) -> Grey:
    factor = min(factor, *grey.shape)
    if factor <= 1:
        return grey
    height, width = grey.shape[0] // factor, grey.shape[1] // factor
    # A whole factor takes OpenCV's fast path.
    whole = grey[: height * factor, : width * factor]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)


def _ink_is_light(small: Grey, reach: int) -> bool:
    """Ink is whatever thin thing departs from its surroundings. The middle counts, as desks lie around it."""
    height, width = small.shape
    margin = min(reach, height // 2, width // 2)
    padded = cv2.copyMakeBorder(small, *[margin] * 4, cv2.BORDER_REFLECT)
    around = cv2.medianBlur(padded, reach)[margin : margin + height, margin : margin + width]
    departure = small.astype(np.float32) - around
    return bool(
        np.hanning(height + 2)[1:-1] @ (departure * departure * departure) @ np.hanning(width + 2)[1:-1] > 0
    )


def _outline(small: Grey, paper: Grey) -> Array | None:
    """The convex outline of the largest bright region that ends in a sharp edge, if that is a sheet.

    No one threshold parts a shadowed sheet from its desk, so several are tried, darkest first.
    """
    low, high = np.percentile(paper[::4, ::4], [1, 99])
    if high < 1.15 * low + 4:
        return None
    window = np.ones((7, 7), np.uint8)
    darkest, lightest = cv2.erode(paper, window), cv2.dilate(paper, window)
    for level in np.linspace(low, high, 14)[1:-1]:
        contours, _ = cv2.findContours(
            (paper > level).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        contour = max(contours, key=cv2.contourArea)
        hull, area = cv2.convexHull(contour), cv2.contourArea(contour)
        x, y = contour[:, 0].T
        inner = (x > 0) & (y > 0) & (x < paper.shape[1] - 1) & (y < paper.shape[0] - 1)
        if area < 0.08 * paper.size or area < 0.94 * cv2.contourArea(hull) or not inner.any():
            continue
        sharp = lightest[y, x] > 1.08 * darkest[y, x] + 3
        if sharp[inner].mean() > 0.85 and (inner.mean() > 0.7 or _is_desk(small, paper, hull)):
            return hull
    return None


def _is_desk(small: Grey, paper: Grey, hull: Array) -> bool:
    """Whether all outside a sheet that runs off the picture is rough, unlike more paper in a hard shadow."""
    inside = cv2.fillConvexPoly(np.zeros_like(small), hull, 1).view(bool)
    if inside.all():
        return False
    roughness = 1 - small / np.maximum(paper, 1)
    return bool(np.quantile(roughness[~inside], 0.4) > 2 * np.quantile(roughness[inside], 0.4) + 0.04)


def _cut_out(flat: Grey, hull: Array, shape: tuple[int, ...]) -> Grey:
    """Whiten all but the sheet, and undo its perspective if four corners are in sight."""
    inside = cv2.erode(cv2.fillConvexPoly(np.zeros(shape, np.uint8), hull, 255), np.ones((7, 7), np.uint8))
    flat = cv2.max(flat, cv2.resize(255 - inside, flat.shape[::-1], interpolation=cv2.INTER_NEAREST))
    corners = cv2.approxPolyDP(hull, 0.01 * cv2.arcLength(hull, True), True)[:, 0].astype(np.float32)
    if len(corners) != 4 or (corners <= 0).any() or (corners >= np.array(shape[::-1]) - 1).any():
        return flat
    corners = (corners + 0.5) * np.divide(flat.shape, shape)[::-1]
    offsets = corners - corners.mean(axis=0)
    corners = corners[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    corners = np.roll(corners, -np.argmax(np.roll(corners, -1, axis=0)[:, 0] - corners[:, 0]), axis=0)
    top, right, bottom, left = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    width, height = round((top + bottom) / 2), round((left + right) / 2)
    square = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    warp = cv2.getPerspectiveTransform(corners.astype(np.float32), square)
    return cv2.warpPerspective(flat, warp, (width, height), borderValue=255)
