"""Tables: read however a spreadsheet saved them, and written so that one opens them safely and intact."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import BinaryIO

from engine.errors import InktraceError

SUFFIXES = (".csv", ".tsv", ".xlsx")
# MNIST's training set has 47 million.
MAX_CELLS = 60_000_000

Row = tuple[int, list[str]]
"""A line's number, from 1, and its cells."""

# Commas come late: beside another separator they are decimal commas.
_SEPARATORS = ";\t|, "
# What starts a formula, from OWASP's page on CSV injection.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_text(data: bytes) -> io.TextIOWrapper:
    """UTF-8, -16 or -32. Any other byte becomes U+FFFD, because its code page can't be known."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace")


def read_rows(data: bytes, fits: Callable[[list[str]], bool]) -> Iterator[Row]:
    """Every row of a CSV or a workbook. The separator is the one that gives a row which `fits`."""
    seen = 0
    for row in _workbook_rows(data) if data.startswith(b"PK\x03\x04") else _text_rows(data, fits):
        _check_cells(seen := seen + len(row[1]))
        yield row


def read_records(data: bytes, columns: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each line's number, and its cells in these columns. Titles, notes and empty rows are passed over."""
    wanted = [_plain(column) for column in columns]

    def is_header(cells: list[str]) -> bool:
        return set(wanted) <= set(map(_plain, cells))

    header: list[str] = []
    for line, cells in read_rows(data, is_header):
        if is_header(cells):
            header = list(map(_plain, cells))
            if twice := [column for column in columns if header.count(_plain(column)) > 1]:
                raise InktraceError(f"line {line} names two columns {twice[0]}; remove one")
        elif header and sum(bool(cell.strip()) for cell in cells) > 1:
            if any(map(str.strip, cells[len(header) :])):
                raise InktraceError(f"line {line} has more cells than the header; put quotes around its text")
            named = dict(zip(header, map(_tidy, cells), strict=False))
            record = {column: named.get(name, "") for column, name in zip(columns, wanted, strict=True)}
            if any("\ufffd" in cell for cell in record.values()):
                raise InktraceError(
                    f"line {line} is in a code page that can't be known; save it as CSV UTF-8"
                )
            yield line, record
    if not header:
        raise InktraceError(f"no row names the columns {', '.join(columns)}")


def write_csv(file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write rows as they come. Numbers stay numbers; text that looks like a formula gets an apostrophe."""
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="backslashreplace", newline="")
    writer = csv.writer(text)
    writer.writerow(map(_inert, columns))
    writer.writerows(map(_inert, row) for row in rows)
    text.detach()


def csv_bytes(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """The same, for a download."""
    file = io.BytesIO()
    write_csv(file, columns, rows)
    return file.getvalue()


def _text_rows(data: bytes, fits: Callable[[list[str]], bool]) -> Iterator[Row]:
    text = as_text(data)
    start = text.read(200_000).splitlines()
    text.seek(0)
    separator = next((mark for mark in _SEPARATORS if any(fits(line.split(mark)) for line in start)), ",")
    _check_cells(data.count(separator.encode()) + data.count(b"\n"))
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise InktraceError(f"line {reader.line_num} is not part of a table") from error


def _workbook_rows(data: bytes) -> Iterator[Row]:
    import openpyxl

    try:
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
                yield number, ["" if cell is None else str(cell) for cell in cells]
    except Exception as error:  # A damaged workbook may fail as a zip, as XML, or as a workbook.
        raise InktraceError("the workbook is damaged, or needs a password") from error


def _check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise InktraceError(f"the table has more than {MAX_CELLS:,} cells; keep fewer rows")


def _tidy(cell: str) -> str:
    """Without differences that can't be seen: kinds of space, and accents stored apart from their letters."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def _plain(name: str) -> str:
    """`File name`, `file-name` and `file_name` are one column."""
    return re.sub(r"[\W_]", "", name).casefold()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
