"""Marks that are not writing, drawn at random, so that the model can learn to give them no name."""

import cv2
import numpy as np

from engine.arrays import Array, Grey

KINDS = ("wander", "tangle", "zigzag", "loops", "lines", "shapes", "blots")


def scribble(kind: str, seed: int) -> Grey:
    random = np.random.default_rng(seed)
    height = int(random.integers(60, 200))
    size = np.array([height * random.uniform(1, 4), height])
    picture = np.full(size[::-1].astype(int) + 20, 255, np.uint8)
    pen = int(random.integers(12, 30)) if kind == "blots" else int(random.integers(2, 7))
    for stroke in _strokes(kind, random):
        points = (stroke * size + 10).astype(np.int32)
        cv2.polylines(picture, [points], False, int(random.integers(0, 80)), pen, cv2.LINE_AA)
    return picture


def _strokes(kind: str, random: np.random.Generator) -> list[Array]:
    """Each (points, 2), within the unit square."""
    count = int(random.integers(4, 25))
    along = np.linspace(0, 1, 400)
    if kind == "wander":
        pace = cv2.blur(random.normal(size=(400, 2)), (1, int(random.integers(1, 30))))
        return [_fitted(np.cumsum(pace, axis=0))]
    if kind == "tangle":
        method = random.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC])
        return [_fitted(cv2.resize(random.random((count, 2)), (2, 400), interpolation=int(method)))]
    if kind == "zigzag":
        peaks = np.arange(count) % 2 + random.normal(0, random.uniform(0, 0.3), count)
        return [_fitted(np.column_stack([np.arange(count) + random.uniform(-1, 2) * peaks, peaks]))]
    if kind == "loops":
        angle, reach = np.pi * count * along, random.choice([0, 0.1, 0.3])
        swell = 1 + random.uniform(0, 0.4) * np.sin(random.uniform(2, 20) * along)
        return [_fitted(np.column_stack([along + reach * np.cos(angle), swell * np.sin(angle)]))]
    if kind == "lines":
        return list(random.random((count // 3, 2, 2)))
    if kind == "shapes":
        corners = np.linspace(0, 2 * np.pi, random.choice([4, 5, 60])) + random.choice([0, np.pi / 4])
        outline = np.column_stack([np.cos(corners), np.sin(corners)]) / 4
        return [
            outline * random.uniform(0.5, 1, 2) + random.uniform(0.25, 0.75, 2) for _ in range(count // 8 + 1)
        ]
    return [spot + random.normal(0, 0.03, (3, 2)) for spot in random.uniform(0.1, 0.9, (count // 3, 2))]


def _fitted(points: Array) -> Array:
    return np.asarray((points - points.min(axis=0)) / np.ptp(points, axis=0))
