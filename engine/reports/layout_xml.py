"""A page's lines as ALTO 4 or PAGE XML, which eScriptorium, Transkribus and OCR-D take in."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from lxml import etree
from lxml.builder import ElementMaker
from scipy.sparse.csgraph import connected_components

from engine.arrays import Array
from engine.ink.markup import MarkedLine
from engine.outputs import Kind, holding

ALTO = "http://www.loc.gov/standards/alto/ns-v4#"
PAGE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"


def _is_untouched(path: Path) -> bool:
    """Ours, and with no transcription added since."""
    return holding(rb">Inktrace</")(path) and not holding(rb'CONTENT="[^"]|Unicode>[^<\s]')(path)


LAYOUT = Kind("a layout that Inktrace wrote", _is_untouched)


def alto_xml(name: str, size: tuple[int, int], lines: Sequence[MarkedLine], number: int = 1) -> bytes:
    """`name` is the picture's, and `size` its width and height. Lines are tagged `handwriting` or `print`."""
    make = ElementMaker(namespace=ALTO, nsmap={None: ALTO})

    def box(points: Array) -> dict[str, str]:
        sides = (*points.min(axis=0), *np.ptp(points, axis=0))
        return dict(zip(("HPOS", "VPOS", "WIDTH", "HEIGHT"), map(str, sides), strict=True))

    def text_line(index: int) -> etree._Element:
        line = lines[index]
        return make.TextLine(
            make.Shape(make.Polygon(POINTS=_points(line.polygon))),
            make.String(box(line.polygon), CONTENT=""),
            box(line.polygon),
            ID=f"line-{index + 1}",
            TAGREFS=line.kind,
            BASELINE=_points(line.baseline),
        )

    blocks = [
        make.TextBlock(*map(text_line, block), box(_corners(lines, block)), ID=f"block-{place}")
        for place, block in enumerate(_blocks(lines), 1)
    ]
    whole = box(np.array([(0, 0), size]))
    page = make.Page(ID="page", PHYSICAL_IMG_NR=str(number), WIDTH=whole["WIDTH"], HEIGHT=whole["HEIGHT"])
    page.append(make.PrintSpace(*blocks, whole))
    root = make.alto(
        make.Description(
            make.MeasurementUnit("pixel"),
            make.sourceImageInformation(make.fileName(_as_xml(name))),
            make.Processing(make.processingSoftware(make.softwareName("Inktrace")), ID="reading"),
        ),
        make.Tags(make.OtherTag(ID="hand", LABEL="handwriting"), make.OtherTag(ID="print", LABEL="print")),
        make.Layout(page),
    )
    return _file(root)


def page_xml(name: str, size: tuple[int, int], lines: Sequence[MarkedLine]) -> bytes:
    """Likewise. A line's `production` is `handwritten-cursive` or `printed`."""
    make = ElementMaker(namespace=PAGE, nsmap={None: PAGE})

    def text_line(index: int) -> etree._Element:
        line = lines[index]
        return make.TextLine(
            make.Coords(points=_points(line.polygon)),
            make.Baseline(points=_points(line.baseline)),
            id=f"line-{index + 1}",
            production="printed" if line.kind == "print" else "handwritten-cursive",
        )

    regions = [
        make.TextRegion(
            make.Coords(points=_points(_corners(lines, block))), *map(text_line, block), id=f"block-{place}"
        )
        for place, block in enumerate(_blocks(lines), 1)
    ]
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = make.PcGts(
        make.Metadata(make.Creator("Inktrace"), make.Created(now), make.LastChange(now)),
        make.Page(*regions, imageFilename=_as_xml(name), imageWidth=str(size[0]), imageHeight=str(size[1])),
    )
    return _file(root)


def _blocks(lines: Sequence[MarkedLine]) -> list[list[int]]:
    """Lines that follow one another down a column, so that two columns are not read across."""
    if not lines:
        return []
    low, high = (np.array([extreme(line.polygon, axis=0) for line in lines]) for extreme in (np.min, np.max))
    reach = np.median(high - low, axis=0).min() * np.array([0, 1])
    near = ((low[:, None] < high + reach) & (low < high[:, None] + reach)).all(axis=2)
    count, block = connected_components(near, directed=False)
    return [np.flatnonzero(block == one).tolist() for one in range(count)]


def _corners(lines: Sequence[MarkedLine], block: Sequence[int]) -> Array:
    points = np.concatenate([lines[index].polygon for index in block])
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def _points(points: Array) -> str:
    return " ".join(f"{x},{y}" for x, y in points)


def _as_xml(name: str) -> str:
    """A file's name may hold characters that XML has no way to write."""
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", name)


def _file(root: etree._Element) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))
