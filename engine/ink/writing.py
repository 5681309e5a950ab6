"""The one preparation of handwriting, for training, evaluation, the CLI and the dashboard."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Grey, Ink
from engine.errors import InktraceError
from engine.ink.clean import lift_ink
from engine.ink.layout import Layout, cut_out, lay_out
from engine.ink.ruling import without_ruling
from engine.ink.sheet import flat_sheet, within
from engine.ink.spaces import SHORT_TRAIL, is_one_word
from engine.ink.strokes import direction, stroke_mask, stroke_width, trail, turned
from engine.ink.upright import is_upside_down

Box = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""

Kind = Literal["word", "line", "page"]

CROP_PIXELS = 300_000
"""Room for any neatly cut word, which needs none of the work that a page does."""

MOST_TRAIL = 3000 * SHORT_TRAIL
"""More pen trail than this is a texture or a photograph of something else. It bounds time and memory."""

SMALLEST = 6
"""No letter can be drawn in fewer pixels a side."""


@dataclass(frozen=True, eq=False)
class Word:
    """A word, or a piece of writing about as long as one. `box` lies in its `Writing.image`."""

    box: Box
    line: int
    ink: Ink


@dataclass(frozen=True, eq=False)
class Writing:
    """A picture as it is shown to the user, straightened, with its words line by line from the left."""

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
    height, width = grey.shape
    if min(height, width) < SMALLEST:
        raise InktraceError(f"the picture is too small to hold writing: {width} × {height} pixels")
    with suppress(InktraceError):  # Shadow or a desk may hide ink that the longer way finds.
        crop = within(grey, CROP_PIXELS)
        if _is_clean_word(ink := lift_ink(crop)) and (crop is grey or _is_close_up(ink, crop)):
            return Writing(grey, (Word((0, 0, width, height), 0, ink),), "word")

    layout = _straightened(without_ruling(flat_sheet(grey)))
    words = []
    for number, line in enumerate(layout.pieces):
        for piece in line:
            with suppress(InktraceError):  # A smudge too faint to lift is no word.
                box, crop = cut_out(layout, piece)
                words.append(Word(box, number, lift_ink(crop)))
    if not words:
        raise InktraceError("no ink was found: the picture is blank, or has only specks or ruling")
    kind: Kind = "word" if len(words) == 1 else "line" if words[0].line == words[-1].line else "page"
    return Writing(layout.sheet, tuple(words), kind)


def _is_clean_word(ink: Ink) -> bool:
    """One word, with no ruling, shadow or far speck lifted along with it."""
    mask = (ink > 96).view(np.uint8)
    ruled = ink.shape[1] > 60 and ink[:, 2:-2].min(axis=1).any()
    shadowed = np.count_nonzero(ink) > 3 * np.count_nonzero(mask)
    return bool(not (ruled or shadowed) and mask.any(axis=1).mean() > 0.7 and is_one_word(mask))


def _is_close_up(ink: Ink, crop: Grey) -> bool:
    """Strokes so thick lose nothing by being reduced, and on the longer way they would pass for shadow."""
    return ink.size > crop.size / 3 and stroke_width((ink > 96).view(np.uint8)) > 6


def _straightened(sheet: Grey) -> Layout:
    """The layout of the sheet, once its lines are level and the right way up."""
    mask = stroke_mask(sheet)
    if (amount := trail(mask)) > MOST_TRAIL:
        raise InktraceError("the picture has more marks than 3,000 words make: crop it to the handwriting")
    # A word has too little length to show which way it runs, so it stays as it lies.
    if amount < SHORT_TRAIL or is_one_word(mask):
        return lay_out(sheet)
    angle = direction(mask)
    layout = lay_out(turned(sheet, angle))
    if sum(map(len, layout.pieces)) <= 1:
        return layout if layout.sheet is sheet else lay_out(sheet)
    if is_upside_down(layout.lines, sideways=abs(angle) > 45):
        return lay_out(turned(layout.sheet, 180))
    return layout
