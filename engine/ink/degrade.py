"""Spoil writing on purpose: to test the model, to train it, and to enrol a word as a camera would see it."""

import cv2
import numpy as np

from engine.arrays import Array, Grey, Ink
from engine.errors import InktraceError
from engine.ink.canvas import letter_size, rescale
from engine.ink.clean import lift_ink, on_paper


def photo_test(grey: Grey, seed: int) -> Grey:
    """The photo test: a fixed recipe that stands for phone photos and other scanners."""
    random = np.random.default_rng(seed)
    return _photograph(grey, random, zoom=random.uniform(0.45, 1.6), blur=random.uniform(0.4, 1.1), noise=3)


def other_pen(ink: Ink, seed: int) -> Ink:
    """The same strokes from another pen: thinner or thicker, with its own texture in place of the old."""
    random = np.random.default_rng(seed)
    # At twice the size, the width can change by half pixels.
    strokes = cv2.resize(np.pad(ink, 4), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC) > 64
    inside = cv2.distanceTransform(strokes.astype(np.uint8), cv2.DIST_L2, 3)
    outside = cv2.distanceTransform((~strokes).astype(np.uint8), cv2.DIST_L2, 3)
    # Across a stroke the distance to its edge averages a quarter of its width.
    width = 4 * float(inside[strokes].mean()) if strokes.any() else 1.0
    grown = random.uniform(0.7, 1.5) - 1
    cover = (inside - outside + grown * width / 2 + 0.5).clip(0, 1)
    grain = cv2.GaussianBlur(random.standard_normal(cover.shape, np.float32), (0, 0), random.uniform(1, 5))
    texture = (0.9 + random.uniform(0, 0.25) * grain / grain.std()).clip(0.3, 1)
    redrawn = cv2.resize(255 * cover * texture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return lifted(on_paper(redrawn.astype(np.uint8)), ink)


def rephotographed(ink: Ink, seed: int) -> Ink:
    """The ink after a trip through a poor camera or scanner, over a wider range than the photo test."""
    random = np.random.default_rng(seed)
    sheet = 255 - np.pad(ink, 3) * np.float32(random.uniform(0.45, 0.95))
    # A word that is small already would not survive the lowest zooms.
    zoom = max(float(np.exp(random.uniform(np.log(0.3), np.log(1.4)))), min(1.0, 16 / len(sheet)))
    return lifted(_photograph(sheet, random, zoom, random.uniform(0.3, 1.1), random.uniform(1, 4)), ink)


def coarsened(ink: Ink, seed: int) -> Ink:
    """The ink as a screenshot or a 72 dpi scan has it, with letters of 6 to 12 pixels."""
    random = np.random.default_rng(seed)
    sheet = (255 - np.pad(ink, 6) * np.float32(random.uniform(0.5, 0.95))).astype(np.uint8)
    return lifted(rescale(sheet, min(1, random.uniform(6, 12) / letter_size(ink))), ink)


def lifted(grey: Grey, original: Ink) -> Ink:
    """The ink of a spoilt word, or the original if none is left."""
    try:
        return lift_ink(grey)
    except InktraceError:  # A faint scrap can vanish altogether.
        return original


def _photograph(sheet: Array, random: np.random.Generator, zoom: float, blur: float, noise: float) -> Grey:
    size = [max(1, round(side * zoom)) for side in sheet.shape[::-1]]
    picture = cv2.resize(sheet.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    picture = cv2.GaussianBlur(picture, (0, 0), blur) * random.uniform(0.55, 0.8) + random.uniform(10, 40)
    picture = picture + noise * random.standard_normal(picture.shape, np.float32)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(50, 85))]
    _, jpeg = cv2.imencode(".jpg", picture.clip(0, 255).round().astype(np.uint8), quality)
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
