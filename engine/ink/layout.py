"""Where each word lies on a straightened sheet, and how to cut it out without its neighbours."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Array, Grey
from engine.ink.lines import Line, find_lines
from engine.ink.spaces import SHORT_TRAIL, cut_words, is_one_word
from engine.ink.strokes import stroke_mask, stroke_width, trail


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
    pieces = [[piece * step + (left, top) for piece in line] for line in _pieces(lines)]
    return Layout(sheet, mask, step, lines, pieces)


def _pieces(lines: list[Line]) -> list[list[Array]]:
    if not lines:
        return []
    points = [np.stack([line.x, line.y], axis=1) for line in lines]
    pieces = [
        [own[word] for word in words] for own, words in zip(points, cut_words(lines), strict=True) if words
    ]
    if not pieces:
        return []
    kept = np.concatenate([piece for line in pieces for piece in line])
    low, high = kept.min(axis=0), kept.max(axis=0)
    drawn = np.zeros((high - low + 1)[::-1], np.uint8)
    drawn[kept[:, 1] - low[1], kept[:, 0] - low[0]] = 1
    # The long loops of a short word can pass for lines of their own.
    looped = len(pieces) > 1 and trail(drawn) < SHORT_TRAIL and drawn.any(axis=1).mean() > 0.85
    if not (looped or sum(map(len, pieces)) == 1 or is_one_word(drawn)):
        return pieces
    # Dots and accents that were too small to be words of their own belong to this one.
    every, reach = np.concatenate(points), len(drawn) / 3
    return [[every[((every >= low - reach) & (every <= high + reach)).all(axis=1)]]]


def cut_out(layout: Layout, piece: Array) -> tuple[tuple[int, int, int, int], Grey]:
    """A word's box, and its picture with a margin, in which all other strokes are painted over with paper."""
    step, halo = layout.step, 2 * layout.step + 1
    low, high = piece.min(axis=0), np.minimum(piece.max(axis=0) + step, layout.sheet.shape[::-1])
    left, top = np.maximum(low - 2 * halo, 0)
    window = np.s_[top : high[1] + 2 * halo, left : high[0] + 2 * halo]
    crop, strokes = layout.sheet[window].copy(), layout.mask[window]
    own: Array = np.zeros_like(crop)
    own[piece[:, 1] - top, piece[:, 0] - left] = 1
    own = cv2.dilate(own, _square(step), anchor=(step - 1, step - 1))
    foreign = cv2.dilate(cv2.subtract(strokes, own), _square(halo)) > own
    near = cv2.dilate(own, _square(2 * halo + 1)).view(bool) & ~foreign
    paper = crop[near > strokes]
    crop[~near] = np.median(paper) if paper.size else 255
    return (int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])), crop


def _square(side: int) -> Array:
    return np.ones((side, side), np.uint8)
