"""DuckDB's files: how they are opened, and how one is replaced whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from engine.store.files import flush

FAULTS = OSError, duckdb.Error
"""What a full disk, a missing permission or a damaged file raises. Damage has no class to itself."""


def connect(path: Path | None, read_only: bool = False) -> DuckDBPyConnection:
    """With no path, a database in memory."""
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
        "threads": 1,
        "temp_directory": "",  # Records fit in memory, and a spilled one would outlive its erasure.
        # The oldest DuckDB that we support can then open what the newest wrote.
        "storage_compatibility_version": "v1.4.0",
        "default_block_size": 16_384,
        # Each change rewrites the last rows of its table, and compressing them would be most of its time.
        "force_compression": "uncompressed",
    }
    try:
        return duckdb.connect(path or ":memory:", read_only, settings)
    except (duckdb.Error, UnicodeError) as error:  # DuckDB's message may quote damaged bytes.
        raise OSError(error) from error


@contextmanager
def replacing(database: Path) -> Iterator[DuckDBPyConnection]:
    """An empty database, `fresh`, which takes this one's place if the block ends without an error.

    The one that it replaces, if there is one, is attached as `old`.
    """
    fresh = database.with_name("fresh.duckdb")
    if log_of(database).exists():  # The old file's log must never meet the new file.
        with connect(database) as db:
            db.execute("CHECKPOINT")
        log_of(database).unlink(missing_ok=True)
    try:
        _remove(fresh)
        with connect(None) as db:
            db.execute(f"ATTACH {quoted(fresh)} AS fresh; USE fresh")
            fresh.chmod(0o600)
            if database.exists():
                db.execute(f"ATTACH {quoted(database)} AS old (READ_ONLY)")
            yield db
            db.execute("CHECKPOINT fresh")
        fresh.replace(database)
        flush(database.parent)
    finally:
        _remove(fresh)


def quoted(path: Path) -> str:
    """For the statements that take no parameters."""
    return "'" + str(path).replace("'", "''") + "'"


def log_of(database: Path) -> Path:
    return database.with_name(database.name + ".wal")


def _remove(database: Path) -> None:
    database.unlink(missing_ok=True)
    log_of(database).unlink(missing_ok=True)
