"""Find how a picture's writing lies, and how large it is, by looking again until the reader is content."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from engine.arrays import Array, Grey
from engine.ink.lines import find_bands
from engine.ink.maps import Maps, Survey, segment, survey
from engine.nets.sizes import READER_SIZE, READER_STRIDE

SURVEY_PIXELS = 400_000
"""The first look. On a page of A4 it shows writing at half the reader's size, which is enough to measure."""

MOST_PIXELS = 6_000_000
"""Bounds a look's time and memory. At the reader's size this holds a broadsheet of 5,000 words."""

GOOD_SIZES = (14, 22)
"""Well within the sizes at which lines were learned."""

LEAST_TILT = 2
"""In degrees. Resampling softens strokes, which is not worth it for less."""

SURVEYED_TILT = 6
"""In degrees. A smaller tilt is within the survey's error, and is measured from the lines instead."""

# Chosen on the training pages. Most pages are upright, so turning one over needs more than an even case.
SURELY_UPRIGHT, TURNING_EVIDENCE = 1.0, 8.0

MOST_LOOKS = 4


@dataclass(frozen=True)
class Pose:
    """How to show a picture: inverted if `negative`, turned anticlockwise by `degrees`, and zoomed."""

    zoom: float
    degrees: float = 0.0
    negative: bool = False

    def placing(self, shape: tuple[int, ...]) -> tuple[Array, tuple[int, int]]:
        """The (3, 3) matrix from a picture's points to those of its view, and the view's width and height."""
        turn = cv2.getRotationMatrix2D((0, 0), self.degrees, self.zoom)[:, :2]
        size = np.abs(turn) @ shape[::-1]
        matrix = np.eye(3)
        matrix[:2] = np.column_stack([turn, (size - turn @ shape[::-1]) / 2])
        return matrix, (max(1, round(size[0])), max(1, round(size[1])))

    def view(self, grey: Grey) -> Grey:
        grey = zoomed(grey, self.zoom)
        quarters = round(self.degrees / 90)
        grey = np.ascontiguousarray(np.rot90(grey, quarters))
        if tilt := self.degrees - 90 * quarters:
            matrix, size = Pose(1, tilt).placing(grey.shape)
            # OpenCV measures from the middle of the first pixel, and we from its corner.
            matrix[:2, 2] += (matrix[:2, :2].sum(axis=1) - 1) / 2
            paper = float(np.median(grey[::8, ::8]))
            grey = np.asarray(cv2.warpAffine(grey, matrix[:2], size, borderValue=paper), np.uint8)
        return ~grey if self.negative else grey


def moved(points: Array, matrix: Array) -> Array:
    return np.asarray(points @ matrix[:2, :2].T + matrix[:2, 2])


def zoomed(grey: Grey, zoom: float) -> Grey:
    size = [max(1, round(side * zoom)) for side in grey.shape[::-1]]
    # Halving takes OpenCV's fast path, and what is left of the zoom is then gentle.
    while zoom <= 0.5 and min(grey.shape) > 200:
        even = grey[: len(grey) & ~1, : grey.shape[1] & ~1]
        grey, zoom = np.asarray(cv2.resize(even, None, None, 0.5, 0.5, cv2.INTER_AREA), np.uint8), 2 * zoom
    method = cv2.INTER_AREA if zoom < 0.75 else cv2.INTER_LINEAR
    return grey if zoom == 1 else np.asarray(cv2.resize(grey, size, interpolation=method), np.uint8)


@dataclass(frozen=True, eq=False)
class Finding:
    """In `pose` the writing is upright, dark and of this `size`. It lies within `spots` of the picture."""

    pose: Pose
    size: float
    spots: Array


def find_pose(grey: Grey) -> Finding | None:
    """The first look takes in the whole picture, and the later ones only the part richest in writing."""
    first = min(1, float(np.sqrt(SURVEY_PIXELS / grey.size)))
    # Writing may be too fine for the first look, or so large that it shows only strokes.
    for zoom in (first, 2.5 * first, first / 4):
        pose = Pose(zoom)
        if (seen := survey(pose.view(grey))).amount >= 2:
            break
    if not seen.amount:
        return None
    written = seen.written.max(axis=0)
    corners = np.argwhere(written > 0.1)[:, None, ::-1] + np.array([(0, 0), (1, 1), (0, 1), (1, 0)])
    spots = (corners.reshape(-1, 2) * READER_STRIDE + seen.origin) / zoom
    richest = np.argwhere((density := cv2.GaussianBlur(written, (0, 0), 4)) == density.max())[0, ::-1]
    heart = ((richest + 0.5) * READER_STRIDE + seen.origin) / zoom

    def look(pose: Pose) -> Survey:
        window = _window(grey, pose, spots)
        middle, sides = moved(heart, pose.placing(grey.shape)[0]), np.ptp(window, axis=0)
        sides = np.minimum(sides, max(np.sqrt(SURVEY_PIXELS), SURVEY_PIXELS / sides.min()))
        low = (middle - sides / 2).clip(window[0], window[1] - sides)
        return survey(pose.view(grey), np.array([low, low + sides]))

    for _ in range(MOST_LOOKS):
        if (better := _corrected(pose, seen, grey.size)) == pose or not (closer := look(better)).amount:
            break
        pose, seen = better, closer
    if seen.up.real < SURELY_UPRIGHT:
        over = replace(pose, degrees=pose.degrees + 180)
        # A sideways page has no likelier way up. Cells err together, so their number counts by its root.
        needed = TURNING_EVIDENCE * np.cos(np.radians(pose.degrees)) / np.sqrt(min(seen.amount, 200))
        pose = over if look(over).up.real - seen.up.real > needed else pose
    return Finding(pose, seen.size, spots)


def posed_maps(grey: Grey, whole: bool = False) -> tuple[Pose, Maps] | None:
    """The maps of the picture with its lines level, if it has writing. Unless `whole`, only around that."""
    found = find_pose(grey)
    if not (found or whole):
        return None
    found = found or Finding(
        Pose(min(1, float(np.sqrt(MOST_PIXELS / 4 / grey.size)))), READER_SIZE, np.empty((0, 2))
    )

    def maps_at(pose: Pose) -> Maps:
        return segment(pose.view(grey), found.size, None if whole else _window(grey, pose, found.spots))

    maps = maps_at(found.pose)
    # On a page that seems square, the slope of one word is its writer's.
    level = _turned(found.pose, _tilt(maps, 4 if found.pose.degrees % 90 else 12))
    return level, maps if level == found.pose else maps_at(level)


def _corrected(pose: Pose, seen: Survey, pixels: int) -> Pose:
    zoom = pose.zoom
    if not GOOD_SIZES[0] <= seen.size <= GOOD_SIZES[1]:
        zoom = min(zoom * READER_SIZE / seen.size, float(np.sqrt(MOST_PIXELS / pixels)))
    turn = seen.axis if abs(seen.axis) > SURVEYED_TILT else 0
    if abs(turn) > 45 and (seen.up * np.exp(-1j * np.radians(turn))).real < 0:
        turn += 180
    return _turned(Pose(zoom, pose.degrees, pose.negative != seen.negative), turn, SURVEYED_TILT)


def _turned(pose: Pose, turn: float, least: float = LEAST_TILT) -> Pose:
    """Turned further, unless by less than `least`. Within that of a quarter turn, it is a quarter turn."""
    degrees = pose.degrees + (turn if abs(turn) >= least else 0)
    square = 90 * round(degrees / 90)
    return replace(pose, degrees=float(square if turn and abs(degrees - square) < least else degrees))


def _tilt(maps: Maps, shortest: float) -> float:
    """The median slope of the lines that are so many sizes long. It is finer than the survey's."""
    lines = [band.baseline for band in find_bands(maps) if np.ptp(band.baseline[:, 0]) > shortest * maps.size]
    if not lines:
        return 0
    slopes, lengths = (
        [np.polyfit(line[:, 0], line[:, 1], 1)[0] for line in lines],
        [np.ptp(line[:, 0]) for line in lines],
    )
    return float(np.degrees(np.arctan(np.quantile(slopes, 0.5, weights=lengths, method="inverted_cdf"))))


def _window(grey: Grey, pose: Pose, spots: Array) -> Array:
    """The corners, in a pose's view, around these spots of the picture."""
    points = moved(spots, pose.placing(grey.shape)[0])
    return np.array([points.min(axis=0) - 4 * READER_SIZE, points.max(axis=0) + 4 * READER_SIZE])
