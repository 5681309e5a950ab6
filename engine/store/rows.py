"""Many rows into DuckDB, and many keys into a query."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from duckdb import DuckDBPyConnection

AMONG = "IN (SELECT unnest(?::TEXT[]))"
"""Takes a list of strings as its one parameter."""


def insert(db: DuckDBPyConnection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Insert rows a few hundred to a statement. `executemany` runs one statement for each."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, 256)):
        row = f"({', '.join('?' * len(chunk[0]))})"
        db.execute(f"INSERT INTO {table} VALUES {', '.join([row] * len(chunk))}", list(chain(*chunk)))
