"""Where each word lies on a straightened sheet, and how to cut it out without its neighbours."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Array, Grey
from engine.ink.lines import Line, find_lines
from engine.ink.spaces import SHORT_TRAIL, cut_words, is_one_word
from engine.ink.strokes import stroke_mask, stroke_width, trail

MOST_PIECES = 8
"""No single word falls into more, even in spaced capitals."""


@dataclass(frozen=True, eq=False)
class Layout:
    sheet: Grey
    mask: Array
    step: int
    """The layout is worked out in squares of this side, in which strokes are about two wide."""
    lines: list[Line]
    pieces: list[list[Array]]
    """For each line and each word in it, (squares, 2): the sheet's x and y at each square's top left."""


def lay_out(sheet: Grey) -> Layout:
    mask = stroke_mask(sheet)
    step = max(1, int(stroke_width(mask) / 2))
    left, top, width, height = cv2.boundingRect(mask)
    coarse = cv2.dilate(mask, _square(step), anchor=(0, 0))[
        top : top + height : step, left : left + width : step
    ]
    lines = find_lines(np.ascontiguousarray(coarse)) if coarse.size else []
    squares = [np.stack([line.x, line.y], axis=1) * step + (left, top) for line in lines]
    cut = zip(squares, cut_words(lines) if lines else [], strict=True)
    pieces = [[own[word] for word in words] for own, words in cut if words]
    if 0 < sum(map(len, pieces)) <= MOST_PIECES:
        pieces = _joined_if_one_word(pieces, np.concatenate(squares), mask, step)
    return Layout(sheet, mask, step, lines, pieces)


def _joined_if_one_word(
    pieces: list[list[Array]], squares: Array, mask: Array, step: int
) -> list[list[Array]]:
    kept = np.concatenate([piece for line in pieces for piece in line])
    low, high = kept.min(axis=0), kept.max(axis=0) + step
    strokes = mask[low[1] : high[1], low[0] : high[0]]
    strokes = strokes & _covered(kept - low, step, strokes.shape)
    # The long loops of a short word can pass for lines of their own.
    short = trail(strokes) < SHORT_TRAIL and strokes.shape[1] < 3 * len(strokes)
    looped = short and len(pieces) > 1 and strokes.any(axis=1).mean() > 0.85
    if not (looped or sum(map(len, pieces)) == 1 or is_one_word(strokes)):
        return pieces
    # Dots and accents that were too small to be words of their own belong to this one.
    reach = len(strokes) / 3
    return [[squares[((squares >= low - reach) & (squares <= high + reach)).all(axis=1)]]]


def cut_out(layout: Layout, piece: Array) -> tuple[tuple[int, int, int, int], Grey]:
    """A word's box, and its picture with a margin, in which all other strokes are painted over with paper."""
    step, halo = layout.step, 2 * layout.step + 1
    low, high = piece.min(axis=0), np.minimum(piece.max(axis=0) + step, layout.sheet.shape[::-1])
    left, top = np.maximum(low - 2 * halo, 0)
    window = np.s_[top : high[1] + 2 * halo, left : high[0] + 2 * halo]
    crop, strokes = layout.sheet[window].copy(), layout.mask[window]
    own = _covered(piece - (left, top), step, crop.shape)
    foreign = cv2.dilate(cv2.subtract(strokes, own), _square(halo)) > own
    near = cv2.dilate(own, _square(2 * halo + 1)).view(bool) & ~foreign
    paper = crop[near > strokes]
    crop[~near] = np.median(paper) if paper.size else 255
    return (int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])), crop


def _covered(squares: Array, step: int, shape: tuple[int, ...]) -> Array:
    """1 within the squares."""
    corners = np.zeros(shape, np.uint8)
    corners[squares[:, 1], squares[:, 0]] = 1
    return cv2.dilate(corners, _square(step), anchor=(step - 1, step - 1))


def _square(side: int) -> Array:
    return np.ones((side, side), np.uint8)
