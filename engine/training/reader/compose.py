"""Lay strips of handwriting and print out as letters, printed pages and forms."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Array
from engine.nets.sizes import BAND
from engine.training.reader.scene import (
    HAND,
    PAPER,
    PRINT,
    STORED_SIZE,
    Scene,
    clouds,
    lay,
    log_uniform,
    pick,
)
from engine.training.reader.strips import LENGTH, Strip

# What a row holds, from the left, and how often a page is made of each choice of rows.
PAGES = {
    ((HAND,),): 0.39,
    ((PRINT,),): 0.16,
    ((HAND,), (PRINT,)): 0.19,
    ((PRINT, HAND), (PRINT, HAND, PRINT), (HAND, PRINT), (PRINT,)): 0.13,
    ((),): 0.13,
}


@dataclass(frozen=True)
class Compositor:
    hands: list[Strip]
    prints: list[Strip]

    def scene(self, side: int, size: float, random: Generator) -> Scene:
        """Writing on white paper."""
        rows = list(PAGES)[random.choice(len(PAGES), p=list(PAGES.values()))]
        scene = Scene.blank(side, size)
        alone = rows == ((PRINT,),) and random.random() < 0.6
        scene.sizes = (size, size if alone else max(4, size * log_uniform(random, 0.3, 1.3)))
        if rows == ((),):  # On a blank form the reader zooms in on whatever it takes for writing.
            scene.sizes = (size * log_uniform(random, 0.7, 4),) * 2
        strips = {HAND: pick(random, self.hands), PRINT: pick(random, self.prints)}
        sizes = {HAND: scene.sizes[0], PRINT: scene.sizes[1]}
        covers = {kind: np.zeros((side, side), np.uint8) for kind in strips}
        # A square may show the middle of a page, a corner of its writing, or one short note.
        left, top = (random.uniform(-0.6, 0.5, 2) * side).clip(-3 * size)
        right, bottom = (random.uniform(0.5, 1.7, 2) * side).clip(max=side + 3 * size)
        if random.random() < 0.15:
            left, top = random.uniform(0, 0.6, 2) * side
            right, bottom = left + random.uniform(2, 16) * size, top + random.uniform(1, 5) * size
        pitch, wander = log_uniform(random, 1.6, 4.6), random.uniform(0, 0.03)
        y, row = top, pick(random, rows)
        while row and y < max(bottom, top + 1):
            x = float(left + random.uniform(0, size))
            for kind in row:
                room = right - x if len(row) == 1 else random.uniform(2, 12) * sizes[kind]
                slope = random.normal(0, wander) if kind == HAND else 0
                x = _write(
                    covers[kind], scene.lines, kind, strips[kind], sizes[kind], (x, y), room, slope, random
                )
                x += random.uniform(0.3, 2) * size
            scene.baselines += (y,)
            row = pick(random, rows) if random.random() < 0.5 else row
            y += pitch * max(sizes[kind] for kind in row) * random.uniform(0.95, 1.08)
            y += size * (len(rows) > 1 and row == (PRINT,))
        scene.directed = strips[HAND].directed or rows == ((PRINT,),)
        scene.strength = random.uniform(0.55, 1) if random.random() < 0.7 else log_uniform(random, 0.14, 0.55)
        scene.hand = _pen(covers[HAND], size, random)
        scene.grey *= 1 - scene.strength * scene.hand
        if covers[PRINT].any():
            scene.mark(_pen(covers[PRINT], sizes[PRINT], random), random.uniform(0.35, 1))
        return scene

    def block(self, side: int, size: float, random: Generator, printed: bool = False) -> Array:
        """The cover of a square that is full of writing."""
        cover, strip = np.zeros((side, side), np.uint8), pick(random, self.prints if printed else self.hands)
        for y in np.arange(random.uniform(0, 3 * size), side, size * log_uniform(random, 1.7, 4.5)):
            _write(cover, np.zeros_like(cover), PAPER, strip, size, (-size, y), side + 3 * size, 0, random)
        return cover / np.float32(255)


def _write(
    cover: Array,
    lines: Array,
    kind: int,
    strip: Strip,
    size: float,
    start: tuple[float, float],
    room: float,
    slope: float,
    random: Generator,
) -> float:
    """Write whole words from this point of a baseline, as many as fit. Returns where they end."""
    zoom = size / STORED_SIZE
    wide = zoom * random.uniform(0.9, 1.1)
    first = random.integers(max(1, int(np.searchsorted(strip.words[:, 0], LENGTH - room / wide))))
    last = max(first, np.searchsorted(strip.words[:, 1], strip.words[first, 0] + room / wide) - 1)
    ink = strip.ink[:, strip.words[first, 0] : strip.words[last, 1]]
    width, height = max(1, round(ink.shape[1] * wide)), round(len(ink) * zoom)
    patch = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
    (x, y), band = start, BAND * size
    if slope:
        shear = np.array([[1, 0, 0], [slope, 1, -slope * width / 2]])
        patch = cv2.warpAffine(patch, shear, (width, height))
    top = round(y - band / 2 - height / 2)
    lay(cover, patch, round(x), top)
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (width / 2, (band - 1) / 2)
    corners[:, 1] += slope * corners[:, 0]
    cv2.fillConvexPoly(
        lines, np.round(corners + np.array([x + width / 2, top + height / 2 - 0.5])).astype(np.int32), kind
    )
    return x + width


def _pen(cover: Array, size: float, random: Generator) -> Array:
    """The cover from 0 to 1, as another pen or press would leave it: bolder, finer, or skipping."""
    ink: Array = cover / np.float32(255)
    chance = random.random()
    if chance < 0.15:
        ink = np.minimum(cv2.GaussianBlur(ink, (0, 0), max(0.4, size / 30)) * random.uniform(1.4, 2.6), 1)
    elif chance < 0.3:
        ink = ink * ink
    elif chance < 0.45:
        ink = ink * (0.8 + 0.3 * clouds(random, ink.shape, log_uniform(random, 1.5, 40))).clip(0.15, 1)
    return ink
