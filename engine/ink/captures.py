"""The same word as other pens and machines would have given it.

Whatever capture is left out of training and of the scorer's fit is taken for the hand.
"""

from collections.abc import Callable

import cv2
import numpy as np

from engine.arrays import Array, Ink
from engine.ink.canvas import TYPICAL_SIZE, letter_size, rescale
from engine.ink.clean import on_paper
from engine.ink.degrade import coarsened, lifted, other_pen, rephotographed

Capture = Callable[[Ink, int], Ink]
"""From a word and a seed. The seed's first draws set the machine, so one seed is one sitting."""


def thresholded(ink: Ink, seed: int) -> Ink:
    """Black and white, as a document scanner gives it, at 130 to 300 dpi."""
    random = np.random.default_rng(seed)
    zoom, blur, level = _zoom(ink, random.uniform(16, 40)), random.uniform(0.3, 0.9), random.uniform(35, 150)
    return _bilevel(_softened(rescale(np.pad(ink, 4), zoom), blur) > level, ink)


def faxed(ink: Ink, seed: int) -> Ink:
    """Black and white with ragged edges, 204 dots an inch across and 98 or 196 down."""
    random = np.random.default_rng(seed)
    zoom, level = _zoom(ink, TYPICAL_SIZE * random.uniform(0.5, 0.8)), random.uniform(40, 120)
    tall, noise = random.choice([1, 2, 2]), random.uniform(0, 20)
    sheet = rescale(np.pad(ink, 6), zoom)
    height, width = sheet.shape
    rows = cv2.resize(sheet, (width, max(1, height // tall)), interpolation=cv2.INTER_AREA)
    dots = rows + noise * random.standard_normal(rows.shape, np.float32) * (rows > 0) > level
    return _bilevel(dots.repeat(tall, axis=0), ink)


def photocopied(ink: Ink, seed: int) -> Ink:
    """Hard contrast and uneven toner: loops fill, hairlines break and specks appear."""
    random = np.random.default_rng(seed)
    blur, level, hardness = random.uniform(0.6, 1.5), random.uniform(40, 120), random.uniform(2, 6)
    noise, dirt = random.uniform(5, 25), random.uniform(0, 0.0008)
    sheet = _softened(np.pad(ink, 4), blur * max(0.4, letter_size(ink) / TYPICAL_SIZE))
    grain = _softened(random.standard_normal(sheet.shape, np.float32), 0.9)
    toner = 128 + hardness * (sheet + noise * grain / grain.std() * np.minimum(1, sheet / 40) - level)
    toner += 900 * _softened(random.random(sheet.shape, np.float32) < dirt, 0.7)
    return lifted(on_paper((toner * (toner > 60)).clip(0, 255).astype(np.uint8)), ink)


def on_ruling(ink: Ink, seed: int) -> Ink:
    """With what is left of a rule, a grid or a dotted line, or with the gap that removing one cut."""
    random = np.random.default_rng(seed)
    size, (height, width) = letter_size(ink), ink.shape
    darkness, thickness = random.uniform(60, 255), max(1, round(size * random.uniform(0.03, 0.09)))
    style, period = (
        random.choice(["solid", "dotted", "broken", "grid", "cut"]),
        size * random.uniform(0.2, 0.5),
    )
    rule = np.zeros_like(ink)
    # The baseline lies where most of the ink is above it.
    row = np.searchsorted(ink.sum(axis=1).cumsum(), random.uniform(0.75, 0.97) * ink.sum())
    ends = (0, int(row)), (width, int(row + random.normal(0, 0.015) * width))
    cv2.line(rule, *ends, (255,), thickness, cv2.LINE_AA)
    if style == "cut":
        return lifted(on_paper(np.minimum(ink, ~rule)), ink)
    if style == "dotted":
        rule[:, np.arange(width) % period > 0.4 * period] = 0
    elif style == "broken":
        rule[:, _softened(random.standard_normal((1, width), np.float32), size / 5)[0] < 0] = 0
    elif style == "grid":
        for column in range(random.integers(1 + int(size)), width, 1 + int(6 * period)):
            cv2.line(rule, (column, 0), (column, height), (255,), thickness, cv2.LINE_AA)
    return np.maximum(ink, (rule * (darkness / 255)).astype(np.uint8))


def on_pad(ink: Ink, seed: int) -> Ink:
    """The strokes' centre lines in one even pen, from a drawing pad's hairline to a marker."""
    random = np.random.default_rng(seed)
    pen = TYPICAL_SIZE * np.exp(random.uniform(np.log(0.045), np.log(0.2)))
    strokes = _softened(np.pad(rescale(ink, TYPICAL_SIZE / letter_size(ink)), 6), 0.7) > 70
    centres = cv2.resize(_softened(_thinned(strokes), 0.8), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    # The crest of the blurred line is smooth, where the line itself has a pixel's steps.
    away = cv2.distanceTransform((centres < 0.3).astype(np.uint8), cv2.DIST_L2, 5)
    cover = 255 * (pen - 0.6 - away).clip(0, 1)
    return lifted(on_paper(rescale(cover.astype(np.uint8), 0.5)), ink)


PENS: dict[str, Capture] = {"pen": other_pen, "pad": on_pad}
MACHINES: dict[str, Capture] = {
    "camera": rephotographed,
    "72 dpi": coarsened,
    "threshold": thresholded,
    "fax": faxed,
    "photocopy": photocopied,
}


def recaptured(ink: Ink, seed: int) -> Ink:
    """Through another pen, another machine or both, and now and then on ruled paper."""
    random = np.random.default_rng(seed)
    pen, ruled, machine = random.random(3) < (0.4, 0.12, 0.45)
    steps: list[Capture] = [[other_pen, other_pen, on_pad][random.integers(3)]] if pen else []
    if ruled:
        steps.append(on_ruling)
    if machine or not steps:
        # Cameras are what users bring most.
        machines = [rephotographed, *MACHINES.values()]
        steps.append(machines[random.integers(len(machines))])
    # Larger writing would only take longer.
    ink = rescale(ink, _zoom(ink, 1.3 * TYPICAL_SIZE))
    for step, own_seed in zip(steps, random.integers(2**31, size=3), strict=False):
        ink = step(ink, int(own_seed))
    return ink


def _zoom(ink: Ink, size: float) -> float:
    return min(1, size / letter_size(ink))


def _softened(picture: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(picture.astype(np.float32), (0, 0), sigma)


def _bilevel(black: Array, original: Ink) -> Ink:
    """A machine that loses most of the word would have been set darker."""
    if 8 * black.mean() < (original > 64).mean():
        return original
    return lifted(on_paper(255 * black.astype(np.uint8)), original)


def _thinned(strokes: Array) -> Array:
    """Zhang and Suen (1984), with each pixel's eight neighbours as the bits of a byte."""
    left: Array = strokes.astype(np.uint8)
    before = -1
    while before != (before := cv2.countNonZero(left)):
        for stays in _STAYS:
            left &= cv2.LUT(cv2.filter2D(left, -1, _NEIGHBOURS), stays)
    return left


def _stays(code: int, second: bool) -> bool:
    ring = [code >> bit & 1 for bit in range(8)]
    north, east, south, west = ring[4::2] + ring[:4:2] if second else ring[::2]
    rises = sum(ring[bit - 1] < ring[bit] for bit in range(8))
    return not (2 <= sum(ring) <= 6 and rises == 1 and not (east and south and (north or west)))


_NEIGHBOURS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)
_STAYS = [np.array([_stays(code, second) for code in range(256)], np.uint8) for second in (False, True)]
