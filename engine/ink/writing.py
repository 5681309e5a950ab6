"""The one preparation of handwriting, for training, evaluation, the CLI and the dashboard."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from engine.arrays import Array, Grey, Ink
from engine.errors import InktraceError
from engine.ink.clean import lift_ink
from engine.ink.measures import stroke_width, trail
from engine.ink.pose import moved, zoomed
from engine.ink.reading import Reading, check_picture, read_lines
from engine.ink.words import LONGEST_TRAIL, cut_words, is_one_word

Box = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""

Kind = Literal["word", "line", "page"]

CROP_PIXELS = 300_000
"""Room for any neatly cut word, which needs none of the work that a page does."""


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
    """Find the handwritten words in a picture of a word, a line or a page."""
    seen = see(grey)
    return seen if isinstance(seen, Writing) else writing_of(seen)


def see(grey: Grey) -> Writing | Reading:
    """A cut word as it is, and any other picture's lines."""
    if word := _neat_word(grey):
        return word
    reading = read_lines(grey)
    # A word with loops, dots or wide gaps is not neat, and may be too short for the reader to see a line.
    if not reading.used() and grey.size <= CROP_PIXELS:
        with suppress(InktraceError):
            ink = lift_ink(grey)
            mask = (ink > 96).view(np.uint8)
            small = is_one_word(mask) if reading.lines else trail(mask) < LONGEST_TRAIL
            if small and not _is_ruled(ink) and ink.size > grey.size / 5:
                return _whole(grey, ink)
    return reading


def _neat_word(grey: Grey) -> Writing | None:
    """The picture as one word, if that is all that it shows. Whoever cut it out did the reader's work."""
    check_picture(grey)
    with suppress(InktraceError):  # Shadow or a desk may hide ink that the reader finds.
        crop = zoomed(grey, 1 / np.ceil(np.sqrt(grey.size / CROP_PIXELS)))
        if _is_clean_word(ink := lift_ink(crop)) and (crop is grey or _is_close_up(ink, crop)):
            return _whole(grey, ink)
    return None


def writing_of(reading: Reading, put_in: Collection[int] = ()) -> Writing:
    """The words of the handwritten lines, and of the others whose numbers are `put_in`."""
    hand = reading.used()
    # Apart, so that putting a line in never moves the cuts in the others.
    pieces = dict(zip(hand, cut_words(list(hand.values())), strict=True))
    words = []
    for number, strokes in reading.used(put_in).items():
        for piece in pieces[number] if number in hand else cut_words([strokes])[0]:
            with suppress(InktraceError):  # A smudge too faint to lift is no word.
                words.append(_lifted(reading, number, strokes.x[piece], strokes.y[piece]))
    if not words:
        printed = any(line.kind == "print" for line in reading.lines)
        why = (
            "the page has only print"
            if printed
            else "the page is blank, or has only ruling, stamps or specks"
        )
        raise InktraceError(f"no handwriting was found: {why}")
    kind: Kind = "word" if len(words) == 1 else "line" if words[0].line == words[-1].line else "page"
    return Writing(reading.image, tuple(words), kind)


def _lifted(reading: Reading, line: int, x: Array, y: Array) -> Word:
    """The ink under these pixels of the maps, at the picture's own resolution."""
    corners = np.array([[x.min(), y.min()], [x.max() + 1, y.max() + 1]])
    own = np.zeros(np.ptp(corners, axis=0)[::-1], np.uint8)
    own[y - corners[0, 1], x - corners[0, 0]] = 255
    zoom, shape = reading.to_image[0, 0], reading.image.shape[::-1]
    placed = moved(corners, reading.to_image)
    box = np.round(placed).astype(int).clip(0, shape)
    # The margin shows the paper.
    low, high = (box + int(3 * zoom + 2) * np.array([[-1], [1]])).clip(0, shape)
    if (box[1] <= box[0]).any():
        raise InktraceError("the word lies beyond the picture")
    enlarge = np.column_stack([zoom * np.eye(2), placed[0] - low + (zoom - 1) / 2])
    kept = cv2.warpAffine(own, enlarge, tuple(high - low)) > 100
    ink = lift_ink(reading.image[low[1] : high[1], low[0] : high[0]], kept)
    return Word((*box[0].tolist(), *(box[1] - box[0]).tolist()), line, ink)


def _whole(grey: Grey, ink: Ink) -> Writing:
    return Writing(grey, (Word((0, 0, grey.shape[1], len(grey)), 0, ink),), "word")


def _is_ruled(ink: Ink) -> bool:
    return bool(ink.shape[1] > 60 and ink[:, 2:-2].min(axis=1).any())


def _is_clean_word(ink: Ink) -> bool:
    """One word, with no ruling, shadow or far speck lifted along with it."""
    mask = (ink > 96).view(np.uint8)
    shadowed = np.count_nonzero(ink) > 3 * np.count_nonzero(mask)
    return bool(not (_is_ruled(ink) or shadowed) and mask.any(axis=1).mean() > 0.7 and is_one_word(mask))


def _is_close_up(ink: Ink, crop: Grey) -> bool:
    """Strokes so thick lose nothing by being reduced."""
    return ink.size > crop.size / 3 and stroke_width((ink > 96).view(np.uint8)) > 6
