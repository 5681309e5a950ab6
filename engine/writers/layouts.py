"""The layout of every page of many files: its lines, in the pixels of the picture as a viewer shows it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal

import numpy as np

from engine.arrays import Array
from engine.errors import InktraceError
from engine.ink.files import File
from engine.ink.markup import MarkedLine
from engine.ink.read import read_page, shown_size
from engine.progress import Progress, silent
from engine.reports.layout_xml import alto_xml, page_xml
from engine.reports.reading_picture import reading_png
from engine.writers.pages import Leaf, Unread, each_page, page_reading

Format = Literal["alto", "page", "png"]


@dataclass(frozen=True, eq=False)
class Layout:
    """`turned` is how far the page must turn anticlockwise to be upright, in degrees.

    `export` is the layout as a file, if a format was asked for, and `export_name` a relative path for it.
    """

    file: File
    sidecar: str | None
    page: int
    size: tuple[int, int]
    turned: float
    lines: list[MarkedLine]
    export: bytes = field(repr=False)
    export_name: str


def lay_out(
    files: Sequence[File], format: Format | None = None, progress: Progress = silent
) -> Iterator[Layout | Unread]:
    def work(leaf: Leaf) -> Layout | Unread:
        try:
            return _layout(leaf, format)
        except InktraceError as error:
            return Unread(leaf.file, str(error), leaf.number)

    return each_page(work, files, progress)


def _layout(leaf: Leaf, format: Format | None) -> Layout:
    grey, size = read_page(leaf.document, leaf.number), shown_size(leaf.document, leaf.number)
    reading = page_reading(leaf.document, leaf.number, grey)

    def whole(points: Array) -> Array:
        return np.asarray(np.round(points).astype(int).clip(0, np.subtract(size, 1)))

    to_viewer = np.diag([*np.divide(size, grey.shape[::-1]), 1]) @ reading.to_picture
    lines = [
        MarkedLine(line.kind, whole(line.baseline), whole(line.polygon)) for line in reading.marked(to_viewer)
    ]
    # A zip's member may be called anything, and must not lead out of the folder that it is written to.
    path = PurePosixPath(*(part for part in leaf.file.label.replace("\\", "/").split("/") if part.strip(".")))
    stem = f"{path.with_suffix('')}" + (f"-page-{leaf.number}" if leaf.count > 1 else "")
    match format:
        case "alto":
            export, name = alto_xml(path.name, size, lines, leaf.number), f"{stem}.xml"
        case "page":
            export, name = page_xml(path.name, size, lines), f"{stem}.xml"
        case "png":
            export, name = reading_png(reading), f"{stem}.layout.png"
        case None:
            export, name = b"", ""
    sidecar = leaf.document.sidecar
    return Layout(
        leaf.file, sidecar.name if sidecar else None, leaf.number, size, reading.degrees, lines, export, name
    )
