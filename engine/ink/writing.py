"""The one preparation of handwriting, for training, evaluation, the CLI and the dashboard."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from engine.arrays import Array, Grey, Ink
from engine.errors import InktraceError
from engine.ink.clean import lift_ink
from engine.ink.lines import find_lines
from engine.ink.ruling import without_ruling
from engine.ink.sheet import flat_sheet
from engine.ink.spaces import cut_words, is_one_word
from engine.ink.strokes import direction, stroke_mask, stroke_width, trail, turned

Box = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""

Kind = Literal["word", "line", "page"]

CROP_PIXELS = 300_000
"""A picture up to this size may be a neatly cut word, which needs none of the work that a page does."""

SHORT_TRAIL = 220
"""In stroke widths, the length of pen trail that nine in ten IAM words stay under."""

NO_WRITING = "no ink was found: the picture is blank, or has only specks or ruling"


@dataclass(frozen=True, eq=False)
class Word:
    """A word, or a piece of writing about as long as one. `box` lies in its `Writing.image`."""

    box: Box
    line: int
    ink: Ink


@dataclass(frozen=True, eq=False)
class Writing:
    """A picture as it is shown to the user, straightened, with its words in reading order."""

    image: Grey
    words: tuple[Word, ...]
    kind: Kind

    def keeping(self, indices: Iterable[int]) -> "Writing":
        """The same picture with only these of its words."""
        words = tuple(self.words[index] for index in sorted(set(indices)))
        if not words:
            raise InktraceError("every word is left out: keep at least one")
        return replace(self, words=words)


def find_writing(grey: Grey) -> Writing:
    """Find the words in a picture of a word, a line or a page."""
    if grey.size <= CROP_PIXELS:
        with suppress(InktraceError):  # Shadow or a desk may hide ink that the longer way finds.
            if _is_clean_word(ink := lift_ink(grey)):
                return Writing(grey, (Word((0, 0, grey.shape[1], grey.shape[0]), 0, ink),), "word")

    sheet = without_ruling(flat_sheet(grey))
    mask = stroke_mask(sheet)
    if trail(mask) > SHORT_TRAIL and not is_one_word(mask):
        straight = turned(sheet, direction(mask))
        if (writing := _cut_up(straight)).kind != "word":
            return writing
    # A word has too little length to show which way it runs, so it stays as it lies.
    return _cut_up(sheet)


def _is_clean_word(ink: Ink) -> bool:
    """One word, with no shadow, ruling or far speck lifted along with it."""
    mask = (ink > 96).view(np.uint8)
    return is_one_word(mask)


def _cut_up(sheet: Grey) -> Writing:
    mask = stroke_mask(sheet)
    # Layout needs strokes only about two pixels wide.
    step = max(1, int(stroke_width(mask) / 2))
    left, top, width, height = cv2.boundingRect(mask)
    coarse = cv2.dilate(mask, np.ones((step, step), np.uint8), anchor=(0, 0))
    coarse = np.ascontiguousarray(coarse[top : top + height : step, left : left + width : step])
    lines = find_lines(coarse) if coarse.size else []
    pieces = [
        [np.stack([line.x[word], line.y[word]], axis=1) for word in words]
        for line, words in zip(lines, cut_words(lines) if lines else [], strict=True)
        if words
    ]
    if not pieces:
        raise InktraceError(NO_WRITING)

    kind: Kind = "line" if len(pieces) == 1 else "page"
    kept = np.concatenate([piece for line in pieces for piece in line])
    drawn = _drawn(kept - kept.min(axis=0))
    scant = trail(drawn) < SHORT_TRAIL and drawn.any(axis=1).mean() > 0.85
    if sum(map(len, pieces)) == 1 or (scant and kind == "page") or is_one_word(drawn):
        # Dots and accents that were too small to be words of their own belong to this one.
        every = np.concatenate([np.stack([line.x, line.y], axis=1) for line in lines])
        reach = len(drawn) / 3
        near = ((every >= kept.min(axis=0) - reach) & (every <= kept.max(axis=0) + reach)).all(axis=1)
        kind, pieces = "word", [[every[near]]]
    words = []
    for number, line in enumerate(pieces):
        for piece in line:
            with suppress(InktraceError):  # A smudge too faint to lift is no word.
                words.append(_word(sheet, mask, piece * step + (left, top), step, number))
    if not words:
        raise InktraceError(NO_WRITING)
    return Writing(sheet, tuple(words), kind)


def _drawn(points: Array) -> Array:
    mask = np.zeros(points.max(axis=0)[::-1] + 1, np.uint8)
    mask[points[:, 1], points[:, 0]] = 1
    return mask


def _word(sheet: Grey, mask: Array, points: Array, step: int, line: int) -> Word:
    """Cut out a word, given the top left corners (x, y) of the squares of side `step` that cover its strokes."""
    halo = 2 * step + 1
    low, high = points.min(axis=0), np.minimum(points.max(axis=0) + step, sheet.shape[::-1])
    start = np.maximum(low - 2 * halo, 0)
    window = np.s_[start[1] : high[1] + 2 * halo, start[0] : high[0] + 2 * halo]
    crop = sheet[window].copy()
    own = np.zeros_like(crop)
    own[points[:, 1] - start[1], points[:, 0] - start[0]] = 1
    own = cv2.dilate(own, np.ones((step, step), np.uint8), anchor=(step - 1, step - 1))
    near = cv2.dilate(own, np.ones((2 * halo + 1, 2 * halo + 1), np.uint8))
    foreign = cv2.dilate(cv2.subtract(mask[window], own), np.ones((halo, halo), np.uint8)) > own
    paper = crop[(near > mask[window]) & ~foreign]
    crop[foreign | (near == 0)] = np.median(paper) if paper.size else 255
    return Word(
        (int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])), line, lift_ink(crop)
    )
