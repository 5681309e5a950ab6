"""Tables of pixels with one digit to a row, as spreadsheets and data sets save them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from engine.arrays import Array
from engine.errors import InktraceError
from engine.ink.files import natural_order
from engine.ink.read import Document
from engine.numerals.archives import check_unpacked_size
from engine.sheets import Row, read_rows

# 8 x 8, the smallest digits in use. A row with far fewer cells is a title or a note.
FEWEST_PIXELS = 64
LABEL_NAMES = {"label", "labels", "digit", "class", "target", "y", "value", "character", "numeral"}
INDEX_NAMES = {"", "id", "index", "no", "#", "row", "unnamed: 0"}


def read_table(document: Document) -> tuple[Array, Array]:
    """(images, side, side) levels and (images,) labels."""
    if document.name.lower().endswith(".xlsx") or document.data.startswith(b"PK"):
        check_unpacked_size(document.data)
    rows = read_rows(document.data, lambda cells: len(cells) > FEWEST_PIXELS)
    values, labelled = _parse(_filled(rows))
    if not _is_square(values.shape[1] - 1):
        cause = "there is no label column" if _is_square(values.shape[1]) else "they are not a square picture"
        raise InktraceError(
            f"a row has {values.shape[1]:,} values, and {cause}. Give a label and then the pixels, "
            "such as 1 + 784 for 28 x 28"
        )
    label = 0 if labelled else _label_column(values)
    side = math.isqrt(values.shape[1] - 1)
    return np.delete(values, label, axis=1).reshape(-1, side, side), values[:, label]


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows of the table itself, without titles, notes and empty rows."""
    for line, cells in rows:
        if len(cells) - cells.count("") >= FEWEST_PIXELS // 2:
            yield line, cells


def _parse(rows: Iterator[Row]) -> tuple[Array, bool]:
    """The (rows, columns) numbers, and whether a header named the label, which then comes first."""
    first_line, first = next(rows, (0, []))
    columns = [column for column, cell in enumerate(first) if cell.strip()]
    # A header's names all differ, whereas pixels repeat.
    headed, labelled = len(set(first)) > 0.9 * len(columns), False
    if headed:
        columns, labelled = _named_columns([cell.strip().lower() for cell in first])
    values = []
    for line, cells in rows if headed else chain([(first_line, first)], rows):
        if not cells or (headed and cells == first):
            continue
        count = len(cells) - cells.count("")
        if len(cells) <= max(columns) or (count > len(columns) and not headed):
            raise InktraceError(
                f"line {line} has {count:,} values, but line {first_line} has {len(columns):,}. "
                "A cell is empty or missing"
            )
        try:
            values.append(_numbers([cells[column] for column in columns]))
        except ValueError:
            column = next(column for column in columns if not _is_number(cells[column]))
            held = repr(cells[column][:20]) if cells[column].strip() else "nothing"
            raise InktraceError(f"line {line} has {held} in column {column + 1}, and not a number") from None
    if not values:
        raise InktraceError(f"no row holds a label and at least {FEWEST_PIXELS} pixels")
    return np.stack(values), labelled


def _named_columns(header: Sequence[str]) -> tuple[list[int], bool]:
    """The label's column if one is named, and then the pixels' in order. Other columns are passed over."""
    shapes = [re.sub(r"\d+", "0", name) for name in header]
    [(usual, count)] = Counter(filter(None, shapes)).most_common(1)
    labels = [column for column, name in enumerate(header) if name in LABEL_NAMES]
    named = [column for column, name in enumerate(header) if name not in INDEX_NAMES]
    if count < FEWEST_PIXELS:
        pixels = [column for column in named if column not in labels]
    else:
        pixels = [column for column in named if shapes[column] == usual]
        pixels.sort(key=lambda column: natural_order(header[column]))
    labels = labels or [column for column in named if column not in pixels]
    if len(labels) > 1:
        names = " or ".join(header[column] for column in labels[:3])
        raise InktraceError(f"the labels are unclear: they may be in the column {names}. Name one “label”")
    return labels + pixels, bool(labels)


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
