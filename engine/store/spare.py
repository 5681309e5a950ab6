"""A second copy of the records, a Parquet file for each table. Only a salvage reads it.

A database that is cut short can't be opened at all, and the files alone don't say who wrote them.
"""

from collections.abc import Iterable
from pathlib import Path

from duckdb import DuckDBPyConnection

from engine.store.database import quoted
from engine.store.files import flush

# Copying a longer history after each answer would cost more than the answer.
_ANSWERS_BEHIND = 5_000


def path_of(folder: Path, table: str) -> Path:
    return folder / "spare" / f"{table}.parquet"


def write(db: DuckDBPyConnection, folder: Path, tables: Iterable[str]) -> None:
    (folder / "spare").mkdir(mode=0o700, exist_ok=True)
    for table in tables:
        path = path_of(folder, table)
        draft = path.with_suffix(".part")
        db.execute(f"COPY {table} TO {quoted(draft)} (FORMAT parquet, COMPRESSION none, USE_TMP_FILE false)")
        draft.chmod(0o600)
        flush(draft)
        draft.replace(path)


def is_history_due(before: int, after: int) -> bool:
    """Whether a history that has grown from so many answers to so many is to be copied now."""
    return after < _ANSWERS_BEHIND or before // _ANSWERS_BEHIND != after // _ANSWERS_BEHIND
