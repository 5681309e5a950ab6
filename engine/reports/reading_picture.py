"""A page as it was read: the ink that counts in blue, and all else pale."""

import io
from collections.abc import Collection

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from engine.arrays import Array
from engine.ink.pose import zoomed
from engine.ink.reading import Reading
from engine.outputs import Kind, holding

INK = np.array([20, 50, 140], np.float32)
LINES = {"hand": (0, 158, 115), "print": (213, 94, 0)}
PALE = 0.45
"""How much of its darkness is left to what does not count."""

PICTURE = Kind("a picture of a page's reading", holding(rb"(?s)\A\x89PNG.{0,100}tEXtSoftware\x00Inktrace"))


def tinted(reading: Reading, put_in: Collection[int] = (), longest: int = 1400) -> Array:
    """`reading.image` in RGB, no larger than `longest` a side."""
    zoom = min(1, longest / max(reading.image.shape))
    grey = zoomed(reading.image, zoom)
    darkness = 1 - grey / np.float32(max(1, np.quantile(grey[::4, ::4], 0.9)))
    picture = np.repeat(255 * (1 - PALE * darkness.clip(0)[..., None]), 3, axis=2)
    if used := reading.used(put_in).values():
        x, y = (np.concatenate(axis) for axis in zip(*((one.x, one.y) for one in used), strict=True))
        mask = np.zeros((y.max() + 1, x.max() + 1), np.uint8)
        mask[y, x] = 255
        placing = zoom * reading.to_image[:2]
        placing[:, 2] += (placing[0, 0] - 1) / 2
        kept = cv2.warpAffine(mask, placing, grey.shape[::-1]) > 100
        if kept.any():
            paper, full = np.quantile(darkness[kept], [0.1, 0.95])
            share = ((darkness[kept] - paper) / max(full - paper, 0.02)).clip(0, 1)[:, None]
            picture[kept] += share * (INK - picture[kept])
    return np.asarray(picture.astype(np.uint8))


def reading_png(reading: Reading) -> bytes:
    """With each line's baseline: green for handwriting, and orange for print."""
    picture = tinted(reading, longest=2400)
    zoom = len(picture) / len(reading.image)
    for line in reading.marked(reading.to_image):
        baseline = np.round(line.baseline * zoom).astype(np.int32)
        cv2.polylines(picture, [baseline], False, LINES[line.kind or "hand"], 2, cv2.LINE_AA)
    notes, png = PngInfo(), io.BytesIO()
    notes.add_text("Software", "Inktrace")
    Image.fromarray(picture).save(png, "PNG", pnginfo=notes, compress_level=3)
    return png.getvalue()
