"""Drawn Western digits, and the files that people keep digits in."""

import struct

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine.data.numerals import DigitSet

ODD_NAMES = ["../x", "O'Brien", "**a**", "<b>", "=1+1", "(a:b)", "李明", "a_b [c];"]


def digit(value, seed=0, side=28):
    """Black on white, at a slight tilt."""
    page = Image.new("L", (112, 112), 255)
    ImageDraw.Draw(page).text((56, 56), str(value), 0, ImageFont.load_default(96), "mm")
    tilt = np.random.default_rng([value, seed]).uniform(-10, 10)
    return np.array(page.rotate(tilt, fillcolor=255).resize((side, side), Image.Resampling.BOX))


def digit_set(values=range(10), each=2, side=28):
    pairs = [(value, seed) for value in values for seed in range(each)]
    return DigitSet(tuple(value for value, _ in pairs), tuple(digit(*pair, side) for pair in pairs))


def write_folders(folder, digits, name="{digit}/{index}.png"):
    for index, (value, picture) in enumerate(zip(digits.digits, digits.pictures, strict=True)):
        path = folder / name.format(digit=value, index=index)
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(path)
    return folder


def idx(array):
    array = np.asarray(array, np.uint8)
    return bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape) + array.tobytes()
