"""A picture as the page reader reads it: upright, with its lines of handwriting and of print."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Array, Grey
from engine.errors import InktraceError
from engine.ink.lines import Band, Strokes, all_ink, find_bands, given_band, polygon_around, share_ink
from engine.ink.maps import Maps
from engine.ink.markup import LineKind, MarkedLine
from engine.ink.pose import moved, posed_maps

WORKING_PIXELS = 18_000_000
"""A3 at 300 dpi. Anything finer adds nothing that the encoder sees, and costs memory."""

LARGEST_WRITING = 110
"""In pixels, and twice the encoder's size. Larger writing is reduced before it is cut."""

SMALLEST = 6
"""No letter can be drawn in fewer pixels a side."""

LEAST_INK = 0.15
"""The ink of a line over the area of its band."""

LEAST_HEIGHT = 0.85
"""The height of a page's lines of ink over the size surveyed. On development pages it is 1.25 or more."""


@dataclass(frozen=True, eq=False)
class Line:
    """`polygon`, like all that `band` and `strokes` hold, is in the pixels of its reading's maps."""

    band: Band
    polygon: Array
    strokes: Strokes

    @property
    def kind(self) -> LineKind:
        return self.band.kind


@dataclass(frozen=True, eq=False)
class Reading:
    """`image` is the picture made upright and dark on light, by turning it `degrees` anticlockwise.

    `to_image` and `to_picture` are the (3, 3) matrices from the maps' points to those two. `given` says
    that the lines came from another tool.
    """

    image: Grey
    degrees: float
    lines: tuple[Line, ...]
    to_image: Array
    to_picture: Array
    given: bool = False

    def used(self, put_in: Collection[int] = ()) -> dict[int, Strokes]:
        """By its number, the ink of each handwritten line, and of those others that are `put_in`."""
        return {
            number: line.strokes
            for number, line in enumerate(self.lines)
            if (line.kind == "hand" or number in put_in) and len(line.strokes.x)
        }

    def marked(self, matrix: Array) -> list[MarkedLine]:
        """The lines, moved by one of the two matrices."""
        return [
            MarkedLine(line.kind, moved(line.band.baseline, matrix), moved(line.polygon, matrix))
            for line in self.lines
        ]


def read_lines(grey: Grey, given: Sequence[MarkedLine] = ()) -> Reading:
    """Lines that are `given`, in the picture's pixels, take the place of those that the network finds."""
    check_picture(grey)
    if not (posed := posed_maps(grey, whole=bool(given))):
        return Reading(grey, 0, (), np.eye(3), np.eye(3))
    pose, maps = posed
    to_maps = pose.placing(grey.shape)[0]
    to_maps[:2, 2] -= maps.origin
    if given:
        lines = _given_lines(
            maps, [MarkedLine(g.kind, moved(g.baseline, to_maps), moved(g.polygon, to_maps)) for g in given]
        )
    else:
        lines = _found_lines(maps)

    reduction = max(
        np.sqrt(grey.size / WORKING_PIXELS), maps.size / pose.zoom / LARGEST_WRITING if lines else 1
    )
    shown = replace(pose, zoom=1 / int(np.ceil(reduction)))
    to_picture = np.linalg.inv(to_maps)
    degrees = (pose.degrees + 180) % 360 - 180
    return Reading(
        shown.view(grey), degrees, lines, shown.placing(grey.shape)[0] @ to_picture, to_picture, bool(given)
    )


def check_picture(grey: Grey) -> None:
    height, width = grey.shape
    if min(height, width) < SMALLEST:
        raise InktraceError(f"the picture is too small to hold writing: {width} × {height} pixels")


def _found_lines(maps: Maps) -> tuple[Line, ...]:
    bands = find_bands(maps)
    lines = []
    for band, strokes in zip(bands, share_ink(maps, bands), strict=True):
        polygon = polygon_around(band, strokes)
        if band.kind == "print":
            lines.append(Line(band, polygon, all_ink(maps, band, polygon)))
        elif _is_inked(band, strokes):
            lines.append(Line(band, polygon, strokes))
    heights = [np.ptp(np.quantile(line.strokes.rise, [0.01, 0.99])) for line in lines if line.kind == "hand"]
    # With no writing to measure, the surveyor zooms in on a pattern, such as dots, until it passes for some.
    borne_out = bool(heights) and np.median(heights) >= LEAST_HEIGHT * maps.size
    return tuple(line for line in lines if borne_out or line.kind == "print")


def _given_lines(maps: Maps, given: Sequence[MarkedLine]) -> tuple[Line, ...]:
    bands = [given_band(line, maps) for line in given]
    return tuple(
        Line(
            band,
            line.polygon,
            strokes
            if band.kind == "hand" and _is_inked(band, strokes)
            else all_ink(maps, band, line.polygon),
        )
        for line, band, strokes in zip(given, bands, share_ink(maps, bands), strict=True)
    )


def _is_inked(band: Band, strokes: Strokes) -> bool:
    return bool(len(strokes.x) > LEAST_INK * band.height * np.ptp(band.baseline[:, 0]))
