"""Many rows into and out of DuckDB."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

AMONG = "IN (SELECT unnest(?::TEXT[]))"
"""Takes a list of strings as its one parameter."""


def insert(db: DuckDBPyConnection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Insert rows a few hundred to a statement. `executemany` runs one statement for each."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, 256)):
        row = f"({', '.join('?' * len(chunk[0]))})"
        db.execute(f"INSERT INTO {table} VALUES {', '.join([row] * len(chunk))}", list(chain(*chunk)))


class Scanner:
    """Reads the database attached as `old` by row numbers, which is how DuckDB reads least.

    A `lenient` one passes over the rows that can't be read, and keeps the names of their tables.
    """

    def __init__(self, db: DuckDBPyConnection, lenient: bool = False) -> None:
        self.db = db
        self.damaged: set[str] = set()
        self._lenient = lenient

    def whole(self, statement: str, table: str) -> list[tuple[Any, ...]]:
        """Run a statement that lacks only its FROM, over all of a table."""
        [(last,)] = self._run("SELECT max(rowid)", table, "true") or [(None,)]
        return [] if last is None else self._between(statement, table, 0, last)

    def stepwise(
        self, statement: str, table: str, most: int, rows: Sequence[int] | None = None
    ) -> Iterator[tuple[Any, ...]]:
        """Likewise, over some rows or all, and `most` at a time: otherwise DuckDB holds 2,048 rows' blobs."""
        rows = [row for (row,) in self.whole("SELECT rowid", table)] if rows is None else rows
        for _, pairs in groupby(enumerate(rows), lambda pair: (pair[1] - pair[0], pair[0] // most)):
            run = [row for _, row in pairs]
            yield from self._between(statement, table, run[0], run[-1])

    def _between(self, statement: str, table: str, first: int, last: int) -> list[tuple[Any, ...]]:
        rows = self._run(statement, table, f"rowid BETWEEN {first} AND {last}")
        if rows is not None or first == last:
            return rows or []
        middle = (first + last) // 2
        return self._between(statement, table, first, middle) + self._between(
            statement, table, middle + 1, last
        )

    def _run(self, statement: str, table: str, clause: str) -> list[tuple[Any, ...]] | None:
        try:
            return self.db.execute(f"{statement} FROM old.{table} WHERE {clause}").fetchall()
        except duckdb.Error:
            if not self._lenient:
                raise
            self.damaged.add(table)
            return None
