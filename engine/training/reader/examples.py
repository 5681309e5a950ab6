"""One training example: a scene, as a scanner or a camera would give it, with what the reader should say."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Array
from engine.nets.sizes import READER_SIZE, READER_STRIDE
from engine.training.reader.clutter import add_clutter
from engine.training.reader.compose import Compositor
from engine.training.reader.scene import HAND, PAPER, PRINT, Scene, clouds, log_uniform, pick
from engine.training.reader.sheets import Sheet

SIDE = 224
PART = 7
"""The side, in cells, of the part of an example that the surveyor sees."""
SIZES, SURVEYED_SIZES = (11, 26), (3.5, 70)
"""The sizes of writing at which lines and ink are learned, and those at which size and direction are."""

# The share of examples that come from each kind of real page. The rest are composed.
REAL = {"manuscripts": 0.09, "wills": 0.08, "copiste": 0.06, "register": 0.05, "typescript": 0.05}


class Example(NamedTuple):
    picture: Array
    """(2, SIDE, SIDE), as the networks take it."""
    lines: Array
    """(SIDE/2, SIDE/2): labels, as sets of classes."""
    ink: Array
    """(2, SIDE, SIDE): whether a pixel is to be kept, and how much that matters."""
    cells: Array
    """(3, SIDE/16, SIDE/16): whether a cell has handwriting, whether print, and the log of its size."""
    pose: Array
    """The writing's direction in radians, clockwise; whether it has a way up; whether the ink is light."""


@dataclass(frozen=True)
class Examples:
    compositor: Compositor
    sheets: dict[str, list[Sheet]]

    def draw(self, random: Generator, posed: bool) -> Example:
        """If `posed`, the writing is upright and near the reader's size. If not, it has any size and tilt."""
        size = log_uniform(random, *(SIZES if posed else SURVEYED_SIZES))
        degrees = random.normal(0, 4) * random.integers(2)
        if not posed and random.random() < 0.5:
            degrees = random.uniform(-45, 45)
        side = 2 * int(
            np.ceil(SIDE / 2 * (abs(np.cos(np.radians(degrees))) + abs(np.sin(np.radians(degrees)))) - 0.01)
        )
        kind = random.choice([*REAL, ""], p=[*REAL.values(), 1 - sum(REAL.values())])
        if kind:
            scene = pick(random, self.sheets[kind]).scene(side, size, random)
        else:
            scene = self.compositor.scene(side, size, random)
        add_clutter(scene, self.compositor, random, 0.5 if kind else pick(random, (0.3, 1, 1, 1.4)))
        if random.random() < 0.2:
            _crop(scene, random)
        scene = _turned(scene, degrees)
        grey = _captured(scene, random, real=bool(kind))
        picture = framed(grey, scene.beyond)
        pose = np.array([np.radians(degrees), scene.directed, 0], np.float32)
        return Example(picture, scene.lines[::2, ::2], _ink(scene), _cells(scene), pose)


def turned_pair(example: Example, random: Generator) -> Iterator[tuple[Array, Array, Array]]:
    """The picture, cells and pose of a part that is rich in writing, both ways up.

    The two differ in nothing else, which is what lets so faint a sign be learned. A sideways pair teaches
    only the axis, because a page is made level before it is asked which way is up.
    """
    written = example.cells[:2].max(axis=0) == 1
    corners = random.integers(len(written) - PART + 1, size=(3, 2))
    top, left = max(corners, key=lambda corner: written[corner[0] :, corner[1] :][:PART, :PART].sum())
    cells = example.cells[:, top:, left:][:, :PART, :PART]
    side = PART * READER_STRIDE
    picture = example.picture[:, top * READER_STRIDE :, left * READER_STRIDE :][:, :side, :side].copy()
    if negative := random.random() < 0.12:
        picture[0] = 1 - picture[0]
    sideways = int(random.random() < 0.2)
    for turns in (sideways, sideways + 2):
        pose = [example.pose[0] + turns * np.pi / 2, example.pose[1] and not (sideways or negative), negative]
        yield np.rot90(picture, -turns, (1, 2)), np.rot90(cells, -turns, (1, 2)), np.array(pose, np.float32)


def framed(grey: Array, beyond: Array) -> Array:
    """As `ink.maps` frames a picture: what lies beyond it has the picture's mean grey."""
    if beyond.any():
        grey = np.where(beyond, np.float32(cv2.mean(grey, 1 - beyond)[0]), grey)
    return np.stack([grey, beyond], dtype=np.float32)


def _crop(scene: Scene, random: Generator) -> None:
    """The picture ends within the square, as a cut line or a tight photograph does."""
    left, top, right, bottom = (random.uniform(-0.2, 0.4, 4).clip(0) * scene.side).astype(int)
    kept = np.ones_like(scene.beyond)
    kept[top : scene.side - bottom, left : scene.side - right] = 0
    scene.beyond |= kept


def _turned(scene: Scene, degrees: float) -> Scene:
    scene.cover(scene.beyond > 0, scene.grey)
    if degrees == 0:
        return scene
    turn: Array = cv2.getRotationMatrix2D(((scene.side - 1) / 2, (scene.side - 1) / 2), -degrees, 1)
    turn[:, 2] -= (scene.side - SIDE) / 2
    grey, hand, other, unsure, lines, beyond = (
        cv2.warpAffine(layer, turn, (SIDE, SIDE), None, int(layer.dtype != np.uint8), cv2.BORDER_REPLICATE)
        for layer in (scene.grey, scene.hand, scene.other, scene.unsure, scene.lines, scene.beyond)
    )
    return Scene(grey, hand, other, unsure, lines, beyond, scene.sizes, scene.strength, scene.directed)


def _captured(scene: Scene, random: Generator, real: bool) -> Array:
    grey: Array = scene.grey
    if not real and scene.strength > 0.55 and random.random() < 0.18 and np.median(grey[::4, ::4]) > 0.9:
        # A fax or a copier thresholds at a finer grain than the reader sees.
        fine = cv2.resize(grey, None, fx=2, fy=2) + 0.04 * clouds(random, (2 * SIDE, 2 * SIDE), 2)
        level = 1 - scene.strength * random.uniform(0.2, 0.45)
        return np.asarray(
            cv2.resize((fine > level).astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        )
    if random.random() < 0.25:
        return grey
    if random.random() < 0.4 and scene.strength > 0.35:  # Both faint and blurred is what show-through is.
        grey = cv2.GaussianBlur(
            grey, (0, 0), max(0.3, min(scene.sizes[0], 40) * log_uniform(random, 0.02, 0.06))
        )
    if real:
        grey = 1 - (1 - grey) * random.uniform(0.5, 1.2)
    light = random.uniform(0.45, 1.05) + random.uniform(0, 0.07) * clouds(random, grey.shape, 200)
    grain = (
        scene.strength
        * log_uniform(random, 0.004, 0.06)
        * clouds(random, grey.shape, log_uniform(random, 1, 5))
    )
    grey = ((grey + grain) * light + random.uniform(0, 0.1)).clip(0, 1)
    if random.random() < 0.3:
        _, jpeg = cv2.imencode(
            ".jpg", (255 * grey).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(35, 90))]
        )
        grey = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)) / np.float32(255)
    return np.asarray(grey)


def _ink(scene: Scene) -> Array:
    """Bare paper beside a stroke is kept with it, so that the mask never shaves a stroke's edge."""
    hand, other = scene.hand > 0.2, scene.other > 0.2
    kept = hand | (
        cv2.dilate(hand.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))).view(bool)
        & ~other
    )
    weight = np.where(hand | other, np.float32(1), np.float32(0.15)) * (hand | (scene.unsure < 0.2))
    # Where a dark mark meets the writing are few pixels, but they are the ones that reach the encoder.
    dark = other & (scene.grey < 0.75 * np.median(scene.grey[::4, ::4]))
    weight[dark & cv2.dilate(hand.view(np.uint8), np.ones((21, 21), np.uint8)).view(bool)] *= 3.5
    return np.stack([kept, weight], dtype=np.float32)


def _cells(scene: Scene) -> Array:
    shape = (SIDE // READER_STRIDE,) * 2
    hand, printed, unsure = (
        cv2.resize((scene.lines == label).astype(np.float32), shape, interpolation=cv2.INTER_AREA) > 0.08
        for label in (HAND, PRINT, PAPER | PRINT)
    )
    size = np.log(np.where(hand, *scene.sizes) / READER_SIZE)
    return np.stack([hand, np.where(unsure & ~printed, 0.3, printed), size], dtype=np.float32)
