"""A second copy of the records, a Parquet file for each table. Only a salvage reads it.

A database that is cut short can't be opened at all, and the files alone don't say who wrote them.
"""

import glob
from collections.abc import Iterable
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from engine.store.database import quoted
from engine.store.files import flush

# Copying a longer history after each answer would cost more than the answer.
_ANSWERS_BEHIND = 5_000


def write(db: DuckDBPyConnection, folder: Path, tables: Iterable[str]) -> None:
    (folder / "spare").mkdir(mode=0o700, exist_ok=True)
    for table in tables:
        path = _path(folder, table)
        draft = path.with_suffix(".part")
        db.execute(f"COPY {table} TO {quoted(draft)} (FORMAT parquet, COMPRESSION uncompressed)")
        draft.chmod(0o600)
        flush(draft)
        draft.replace(path)


def is_history_due(before: int, after: int) -> bool:
    """Whether a history that has grown from so many answers to so many is to be copied now."""
    return after < _ANSWERS_BEHIND or before // _ANSWERS_BEHIND != after // _ANSWERS_BEHIND


def fill(db: DuckDBPyConnection, folder: Path, table: str) -> bool:
    """Add the rows that a table lacks. Returns whether it is then whole, as far as can be known."""
    key = db.execute(f"FROM {table} LIMIT 0").description[0][0]
    pattern = glob.escape(str(_path(folder, table)))
    try:
        [(count,)] = db.execute("SELECT count(*) FROM read_parquet(?)", [pattern]).fetchall()
        db.execute(f"INSERT INTO {table} FROM read_parquet(?) ANTI JOIN {table} USING ({key})", [pattern])
    except (duckdb.Error, UnicodeError):
        return False
    return table != "identifications" or count < _ANSWERS_BEHIND


def _path(folder: Path, table: str) -> Path:
    return folder / "spare" / f"{table}.parquet"
