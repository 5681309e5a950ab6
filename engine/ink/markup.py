"""Lines of text as other tools describe them, in ALTO or PAGE XML."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from lxml import etree

from engine.arrays import Array
from engine.errors import InktraceError

LineKind = Literal["hand", "print"]

SHAPE_TOLERANCE = 0.03
"""A reduced copy of a page keeps its proportions to within rounding. A crop or a turned copy does not."""

_PRINT = re.compile(r"print|typewrit|typescript", re.IGNORECASE)
_HAND = re.compile(r"handwrit", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class MarkedLine:
    """`baseline` and `polygon` are (points, 2), as x and y. `kind` is None where the file does not say."""

    kind: LineKind | None
    baseline: Array
    polygon: Array


def marked_lines(data: bytes, width: int, height: int, number: int = 1, count: int = 1) -> list[MarkedLine]:
    """The lines of page `number` of `count`, in the pixels of a copy of it that has this size.

    XML that is neither ALTO nor PAGE, such as a catalogue's record, has none.
    """
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise InktraceError(f"it is not well-formed XML: {error.msg}") from error
    name = etree.QName(root).localname
    if name not in ("alto", "PcGts"):
        return []
    pages = list(root.iter("{*}Page"))
    if len(pages) != count:
        raise InktraceError(f"the number of its pages is {len(pages)}, and of the picture's {count}")
    page = pages[number - 1]
    sides = ("WIDTH", "HEIGHT") if name == "alto" else ("imageWidth", "imageHeight")
    stated = _numbers(page, *sides)
    if len(stated) != 2 or (stated <= 0).any():
        raise InktraceError(f"its <Page> has no {' and '.join(sides)}")
    zoom = np.divide((width, height), stated)
    if abs(np.log(zoom[0] / zoom[1])) > SHAPE_TOLERANCE:
        raise InktraceError(
            f"it describes a page of {stated[0]:g} × {stated[1]:g}, and the picture is {width} × {height}"
        )
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind("{*}Tags/*")}
    lines = []
    for element in page.iter("{*}TextLine"):
        label, baseline, polygon = _alto_line(element, labels) if name == "alto" else _page_line(element)
        if len(polygon) >= 3 and np.ptp(polygon, axis=0).all():  # Editors leave empty lines behind.
            kind: LineKind | None = (
                "print" if _PRINT.search(label) else "hand" if _HAND.search(label) else None
            )
            baseline = baseline if len(baseline) >= 2 else _guessed_baseline(polygon)
            lines.append(MarkedLine(kind, baseline * zoom, polygon * zoom))
    if any(
        (np.abs(np.vstack([line.baseline, line.polygon])) > (2 * width, 2 * height)).any() for line in lines
    ):
        raise InktraceError("it has lines far outside its own page")
    return lines


def _alto_line(line: Any, labels: dict[str, str]) -> tuple[str, Array, Array]:
    polygon = _points(line.find("{*}Shape/{*}Polygon"), "POINTS")
    if len(polygon) < 3 and len(box := _numbers(line, "HPOS", "VPOS", "WIDTH", "HEIGHT")) == 4:
        polygon = box[:2] + box[2:] * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    # Before ALTO 4.2, a baseline was a single height.
    level = _numbers(line, "BASELINE")
    if len(level) == 1 and len(polygon):
        baseline = np.array([[polygon[:, 0].min(), level[0]], [polygon[:, 0].max(), level[0]]])
    else:
        baseline = _points(line, "BASELINE")
    return " ".join(labels.get(tag, "") for tag in line.get("TAGREFS", "").split()), baseline, polygon


def _page_line(line: Any) -> tuple[str, Array, Array]:
    label = line.get("production") or line.getparent().get("production", "")
    return label, _points(line.find("{*}Baseline"), "points"), _points(line.find("{*}Coords"), "points")


def _guessed_baseline(polygon: Array) -> Array:
    """Descenders take about the lowest quarter of a line."""
    (left, top), (right, bottom) = polygon.min(axis=0), polygon.max(axis=0)
    level = bottom - (bottom - top) / 4
    return np.array([[left, level], [right, level]])


def _points(element: Any, attribute: str) -> Array:
    numbers = np.empty(0) if element is None else _numbers(element, attribute)
    if len(numbers) % 2:
        raise InktraceError(f"{attribute} on line {element.sourceline} has an x without a y")
    return numbers.reshape(-1, 2)


def _numbers(element: Any, *attributes: str) -> Array:
    text = " ".join(element.get(attribute, "") for attribute in attributes)
    try:
        return np.asarray_chkfinite(text.replace(",", " ").split(), float)
    except ValueError as error:
        raise InktraceError(
            f"{' or '.join(attributes)} on line {element.sourceline} is not numbers"
        ) from error
