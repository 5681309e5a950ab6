"""CSV that a spreadsheet opens with every name intact, and runs nothing from."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import BinaryIO

# What starts a formula, from OWASP's page on CSV injection.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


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


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
