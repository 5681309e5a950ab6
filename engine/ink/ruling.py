"""Take printed lines off a sheet, and leave the strokes that cross them whole."""

import cv2
import numpy as np

from engine.arrays import Array, Grey
from engine.ink.strokes import direction, stroke_mask, stroke_width, turned

RUN = 14
"""In stroke widths: how far a rule keeps to one row, even when the sheet is tilted or curled a little."""

LENGTH = 75
"""In stroke widths: longer than the headline of a Devanagari word, or the baseline of an Arabic one."""


def without_ruling(flat: Grey) -> Grey:
    """The sheet without lines, margins or squares, and turned so that they would be level, if it had any."""
    mask = stroke_mask(flat, share=0.15)
    if not mask.any():
        return flat
    level = erased = turned(flat, (direction(mask) + 45) % 90 - 45)
    if level is not flat:
        mask = stroke_mask(level, share=0.15)
    stroke = max(2.0, stroke_width(mask))
    for run in ((1, int(RUN * stroke) | 1), (int(RUN * stroke) | 1, 1)):
        if (band := _rules(mask, run, stroke)) is not None:
            erased = _erased(erased, band, run, stroke)
    return flat if erased is level else erased


def _rules(mask: Array, run: tuple[int, int], stroke: float) -> Array | None:
    """255 on the rules that lie along `run`, a (height, width) of one row or one column; None if none do."""
    along = int(run[0] == 1)
    slack = np.ones((3, 1) if along else (1, 3), np.uint8)
    straight = cv2.morphologyEx(
        cv2.dilate(mask, slack),
        cv2.MORPH_OPEN,
        np.ones(run, np.uint8),
        borderType=cv2.BORDER_CONSTANT,
        borderValue=0,
    )
    contours, _ = cv2.findContours(straight, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    thin = [
        (length, contour)
        for contour in contours
        if cv2.contourArea(contour) < (3 * stroke + 2) * (length := cv2.boundingRect(contour)[3 - along])
    ]
    # A close-up shows rules shorter than LENGTH. They run from edge to edge, further than the writing does.
    roomy = mask.shape[1 - along] > 25 * stroke or (mask > straight).any(axis=1 - along).mean() < 0.75
    enough = min(LENGTH * stroke, 0.98 * mask.shape[along]) if roomy else LENGTH * stroke
    rules = [contour for length, contour in thin if length >= enough]
    if not rules:
        return None
    return cv2.dilate(cv2.drawContours(np.zeros_like(mask), rules, -1, 255, cv2.FILLED), slack)


def _erased(flat: Grey, band: Array, run: tuple[int, int], stroke: float) -> Grey:
    """Whiten the band, but for strokes that come in on both sides, or are much darker than the rule."""
    bridge = int(3 * stroke + 5) | 1
    across = np.ones((bridge, 1) if run[0] == 1 else (1, bridge), np.uint8)
    bridged = cv2.morphologyEx(cv2.max(flat, band), cv2.MORPH_OPEN, across)
    counts = cv2.calcHist([flat], [0], band, [256], [0, 256]).ravel()
    rule = np.searchsorted(np.cumsum(counts), 0.15 * counts.sum())
    faint = cv2.bitwise_and(band, cv2.inRange(flat, int(255 - 1.3 * (255 - rule)), 255))
    return np.asarray(cv2.max(flat, cv2.min(faint, bridged)), np.uint8)
