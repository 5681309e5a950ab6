"""Many heavy rows into and out of DuckDB, at a cost that depends on them and not on the table."""

from collections.abc import Iterable, Sequence
from itertools import chain, groupby, islice
from typing import Any

from duckdb import DuckDBPyConnection

AMONG = "IN (SELECT unnest(?::TEXT[]))"
"""Takes a list of strings as its one parameter."""


def insert(db: DuckDBPyConnection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Insert rows a few hundred to a statement. `executemany` runs one statement for each."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, 256)):
        row = f"({', '.join('?' * len(chunk[0]))})"
        db.execute(f"INSERT INTO {table} VALUES {', '.join([row] * len(chunk))}", list(chain(*chunk)))


def fetch(
    db: DuckDBPyConnection, table: str, columns: str, key: str, wanted: Iterable[str]
) -> list[tuple[Any, ...]]:
    """The rows whose key is wanted.

    Given a list of keys, DuckDB reads every row's blobs before it filters. Given a range of row numbers it
    reads only those, and rows that were written together lie together.
    """
    numbers = db.execute(
        f"SELECT rowid FROM {table} WHERE {key} {AMONG} ORDER BY 1", [list(wanted)]
    ).fetchall()
    rows = []
    for _, pairs in groupby(enumerate(number for (number,) in numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        query = f"SELECT {columns} FROM {table} WHERE rowid BETWEEN ? AND ?"
        rows += db.execute(query, [run[0], run[-1]]).fetchall()
    return rows
