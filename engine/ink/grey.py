"""Pictures of any depth, colour and transparency, as the grey that a person would see."""

import numpy as np
from PIL import Image

from engine.arrays import Array, Grey

# Grey levels. Ink stands out from its paper by more than this, and paper's own grain by less.
_CONTRAST = 64
# Lighter than nearly any pen on paper, so that strokes this light were meant for a dark ground.
_LIGHT = 170


def to_grey(image: Image.Image) -> Grey:
    """Luma (ITU-R BT.601), in which blue and red ink stay dark while tinted paper and ruling stay light."""
    if image.mode == "F" or image.mode.startswith("I"):
        return to_bytes(np.asarray(image))
    if image.mode == "LAB":
        return np.array(image.getchannel("L"))
    if not image.has_transparency_data:
        return np.array(image if image.mode == "L" else image.convert("L"))
    both = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
    grey, alpha = both.convert("L"), both.getchannel("A")
    ground = Image.new("L", image.size, _ground(grey, alpha))
    return np.array(Image.composite(grey, ground, alpha))


def to_bytes(levels: Array) -> Array:
    """Levels of any type as uint8. Their range is read from the values: 16-bit files often hold 12 bits."""
    if levels.dtype == np.uint8:
        return levels
    scaled = np.nan_to_num(levels.astype(np.float32), copy=False, posinf=0, neginf=0)
    scaled -= min(float(scaled.min()), 0)
    top = float(scaled.max())
    # Resampling overshoots a little, so a float picture in 0..1 may pass 1.
    white = max(top, 1) if top < 2 else max(2 ** int(top).bit_length() - 1, 255)
    scaled *= 255 / white
    return np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)


def _ground(grey: Image.Image, alpha: Image.Image) -> int:
    """The level to show through: more paper around a cut-out sheet, or a contrast to bare strokes."""
    most = int(np.asarray(alpha).max())
    counts = np.array(grey.histogram(alpha.point(lambda level: 255 * (level >= 0.9 * most))))
    usual = int(np.searchsorted(counts.cumsum(), counts.sum() / 2))
    marked = counts[abs(np.arange(256) - usual) > _CONTRAST].sum() > counts.sum() / 1000
    if usual > _LIGHT:
        return usual if marked else 0
    return usual if marked and counts.sum() > grey.width * grey.height / 2 else 255
