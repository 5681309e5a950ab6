"""Synthetic hands: open handwriting fonts, drawn with jitter so that no word comes out twice the same.

They give the demo gallery and the tests something to read that is nobody's personal data.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine.arrays import Array, Grey
from engine.places import ARTIFACTS

# A font, and the size in pixels at which its letters stand about as tall as a pen's at 300 dpi.
# Those least alike come first, because most callers take only the first few.
_FONTS = (
    ("homemade-apple", 52),
    ("gloria-hallelujah", 60),
    ("kristi", 96),
    ("nothing-you-could-do", 68),
    ("indie-flower", 72),
    ("la-belle-aurore", 72),
    ("reenie-beanie", 92),
    ("cedarville-cursive", 68),
    ("shadows-into-light", 68),
    ("caveat", 84),
    ("over-the-rainbow", 60),
    ("dawning-of-a-new-day", 80),
)
HANDS = len(_FONTS)

WORDS = tuple(
    """morning letter garden quickly harbour window thought journey between evening library promise
    weather kitchen brother village already picture silence through mountain remember daughter question
    together yesterday familiar orchard lantern bridge market winter people friend always summer yellow
    answer travel forest little before island number""".split()  # noqa: SIM905
)

_MARGIN = 16
_PAPER = 250
_WORD_GAP = 44
_LINE_PITCH = 170
_PAGE_MARGIN = 120


def hand_name(hand: int) -> str:
    return f"Synthetic hand {chr(ord('A') + hand)}"


def draw_word(hand: int, text: str, seed: int) -> Grey:
    """`text` in hand number `hand` (0 to `HANDS` - 1), dark on light, with a small margin."""
    rng = np.random.default_rng([hand, seed, *text.encode()])
    cover = _jitter(_typeset(hand, text), rng)
    x, y, width, height = cv2.boundingRect((cover > 0.05).astype(np.uint8))
    cover = np.pad(cover[y : y + height, x : x + width], _MARGIN)
    pressure = 0.84 + 0.05 * _smooth_noise(cover.shape, 14, rng)
    grey: Grey = (_PAPER * (1 - cover * pressure)).clip(0, 255).astype(np.uint8)
    return grey


def draw_page(hand: int, seed: int, lines: int = 6, words_per_line: int = 5) -> Grey:
    """A page of random words in one hand."""
    return draw_lines([hand] * lines, seed, words_per_line)


def draw_lines(hands: Sequence[int], seed: int, words_per_line: int = 5) -> Grey:
    """A page with one line for each entry of `hands`, so that it may hold several writers."""
    rng = np.random.default_rng([seed, *hands])
    placed: list[tuple[int, int, Grey]] = []
    for line, hand in enumerate(hands):
        left = _PAGE_MARGIN + int(rng.integers(20))
        middle = _PAGE_MARGIN + _LINE_PITCH * line + _LINE_PITCH // 2
        for text in rng.choice(WORDS, words_per_line):
            word = draw_word(hand, str(text), int(rng.integers(2**31)))
            # The body of a word, where most ink lies, sits on the line whatever its ascenders do.
            body = np.average(np.arange(len(word)), weights=(_PAPER - word).sum(axis=1))
            placed.append((left, round(middle - body + rng.normal(0, 2)), word))
            left += word.shape[1] - 2 * _MARGIN + _WORD_GAP + int(rng.integers(20))
    width = max(left + word.shape[1] for left, _, word in placed) + _PAGE_MARGIN
    page = np.full((2 * _PAGE_MARGIN + _LINE_PITCH * len(hands), width), _PAPER, np.uint8)
    for left, top, word in placed:
        patch = page[top : top + word.shape[0], left : left + word.shape[1]]
        np.minimum(patch, word, out=patch)
    return page


@cache
def _font(hand: int) -> ImageFont.FreeTypeFont:
    name, size = _FONTS[hand]
    # The basic layout engine is in every build of Pillow, so a word is the same on every machine.
    path = ARTIFACTS / "fonts" / "hands" / f"{name}.woff"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def _typeset(hand: int, text: str) -> Array:
    """(height, width): how much of each pixel the letters cover, 0 to 1, with room to be bent."""
    left, top, right, bottom = map(int, _font(hand).getbbox(text))
    room = 24 + (right - left) // 16
    sheet = Image.new("L", (right - left + 2 * room, bottom - top + 2 * room))
    ImageDraw.Draw(sheet).text((room - left, room - top), text, fill=255, font=_font(hand))
    return np.asarray(sheet, np.float32) / 255


def _jitter(cover: Array, rng: np.random.Generator) -> Array:
    """Vary size, slant and tilt, and bend the strokes (Simard et al. 2003, elastic distortion)."""
    height, width = cover.shape
    y, x = np.mgrid[:height, :width].astype(np.float32)
    x, y = x - width / 2, y - height / 2
    wide, tall = rng.uniform(0.95, 1.05, 2)
    slant, tilt = rng.uniform(-0.05, 0.05), rng.uniform(-0.015, 0.015)
    from_x = wide * x + slant * y + width / 2 + 1.6 * _smooth_noise(cover.shape, 26, rng)
    from_y = tall * y + tilt * x + height / 2 + 1.6 * _smooth_noise(cover.shape, 26, rng)
    return cv2.remap(cover, from_x.astype(np.float32), from_y.astype(np.float32), cv2.INTER_LINEAR)


def _smooth_noise(shape: tuple[int, ...], grain: int, rng: np.random.Generator) -> Array:
    """Noise of about unit variance that changes over `grain` pixels."""
    height, width = shape
    coarse = rng.standard_normal((height // grain + 2, width // grain + 2), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
