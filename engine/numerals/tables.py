"""Tables of pixels with one digit to a row, as spreadsheets and data sets save them."""

import csv
import io
import json
import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from engine.arrays import Array
from engine.errors import InktraceError
from engine.ink.read import Document

SUFFIXES = (".csv", ".tsv", ".xlsx")
# 8 x 8, the smallest digits in use. A row with far fewer cells is a title or a note.
FEWEST_PIXELS = 64
# MNIST's training set has 47 million.
MAX_CELLS = 60_000_000
LABEL_NAMES = {"label", "labels", "digit", "class", "target", "y", "value", "character", "numeral"}
INDEX_NAMES = {"", "id", "index", "no", "#", "row", "unnamed: 0"}

Row = tuple[int, list[str]]
"""A line's number, from 1, and its cells."""


def read_table(document: Document) -> tuple[Array, Array]:
    """(images, side, side) levels and (images,) labels."""
    rows = (
        _workbook_rows(document.data)
        if document.name.lower().endswith(".xlsx")
        else _text_rows(document.data)
    )
    header, values = _parse(rows)
    named = [column for column, name in enumerate(header) if name in LABEL_NAMES]
    if len(named) > 1:
        raise InktraceError(f"the labels are unclear: {len(named)} columns are headed as labels")
    if header and header[0] in INDEX_NAMES and not _is_square(values.shape[1] - 1):
        values, named = values[:, 1:], [column - 1 for column in named]
    if not _is_square(values.shape[1] - 1):
        cause = "there is no label column" if _is_square(values.shape[1]) else "they are not a square picture"
        raise InktraceError(
            f"a row has {values.shape[1]:,} values, and {cause}. Give a label and then the pixels, "
            "such as 1 + 784 for 28 x 28"
        )
    label = named[0] if named else _label_column(values)
    side = math.isqrt(values.shape[1] - 1)
    return np.delete(values, label, axis=1).reshape(-1, side, side), values[:, label]


def _text_rows(data: bytes) -> Iterator[Row]:
    text = data.decode(json.detect_encoding(data), "replace")
    start = text[:200_000]
    # Commas come last: beside another separator they are decimal commas.
    separator = next((mark for mark in ";\t|, " if _most_in_a_line(start, mark) >= FEWEST_PIXELS), ",")
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise InktraceError(f"line {reader.line_num} is not part of a table") from error


def _most_in_a_line(text: str, mark: str) -> int:
    return max((line.count(mark) for line in text.splitlines()), default=0)


def _workbook_rows(data: bytes) -> Iterator[Row]:
    import openpyxl

    try:
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, ["" if cell is None else str(cell) for cell in cells]
    except Exception as error:  # A damaged workbook may fail as a zip, as XML, or as a workbook.
        raise InktraceError("the workbook is damaged, or needs a password") from error


def _parse(rows: Iterable[Row]) -> tuple[list[str], Array]:
    """The header in lower case, if there is one, and the (rows, columns) numbers under it."""
    header: list[str] = []
    values: list[Array] = []
    margin = seen = 0
    for line, cells in rows:
        if (seen := seen + len(cells) + 1) > MAX_CELLS:
            raise InktraceError(f"the table has more than {MAX_CELLS:,} cells; keep fewer rows")
        if len(cells) - cells.count("") < FEWEST_PIXELS // 2 or cells[0].startswith("# "):
            continue
        while cells and not cells[-1].strip():
            cells.pop()
        if not values:
            margin = next((column for column, cell in enumerate(cells) if cell.strip()), 0)
        cells = cells[margin:] if not any(cells[:margin]) else cells
        try:
            numbers = _numbers(cells)
        except ValueError:
            if not values and not header and _is_header(cells):
                header = [cell.strip().lower() for cell in cells]
                continue
            if header and [cell.strip().lower() for cell in cells] == header:
                continue
            raise InktraceError(f"line {line} {_fault(cells)}") from None
        if values and len(numbers) != len(values[0]):
            raise InktraceError(
                f"line {line} has {len(numbers):,} values, but the first has {len(values[0]):,}"
            )
        values.append(numbers)
    if not values:
        raise InktraceError(f"no row holds a label and at least {FEWEST_PIXELS} pixels")
    # pandas names columns by their numbers, and leaves the index's name empty.
    if not header and np.all(np.diff(values[0]) == 1):
        header = [f"{number:g}" for number in values.pop(0)]
    if not values:
        raise InktraceError("there is a header, but no row under it")
    return [""] * (len(values[0]) - len(header) if header else 0) + header, np.stack(values)


def _numbers(cells: Sequence[str]) -> Array:
    try:
        numbers = np.array(cells, np.float32)
    except ValueError:
        numbers = np.array([cell.replace(",", ".") for cell in cells], np.float32)
    if not np.isfinite(numbers).all():
        raise ValueError
    return numbers


def _is_number(cell: str) -> bool:
    try:
        _numbers([cell])
    except ValueError:
        return False
    return True


def _is_header(cells: Sequence[str]) -> bool:
    """A header's names all differ. A row of pixels with a bad cell in it repeats its values."""
    return len(set(cells)) > 0.9 * len(cells)


def _fault(cells: Sequence[str]) -> str:
    column, cell = next((column, cell) for column, cell in enumerate(cells, 1) if not _is_number(cell))
    return (
        f"has {repr(cell[:20]) if cell.strip() else 'nothing'} in column {column}, where a number should be"
    )


def _is_square(count: int) -> bool:
    return math.isqrt(count) ** 2 == count


def _label_column(values: Array) -> int:
    """The first column or the last. A corner pixel can look like a label, but hardly varies."""
    first, last = (np.unique(values[:, column]) for column in (0, -1))
    variety = [len(seen) if np.isin(seen, range(10)).all() else 0 for seen in (first, last)]
    if variety[0] != variety[1] and max(variety) > 2:
        return 0 if variety[0] > variety[1] else -1
    # A table of one or two digits: the label is the end that holds a value which no pixel does.
    levels = np.unique(values[:, 1:-1])
    foreign = [not np.isin(seen, levels).all() for seen in (first, last)]
    if foreign[0] != foreign[1]:
        return 0 if foreign[0] else -1
    raise InktraceError(
        "the labels are unclear: neither the first column nor the last plainly holds the digits 0 to 9. "
        "Add a header that names one column “label”"
    )
