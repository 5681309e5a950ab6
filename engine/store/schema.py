"""The database's format: `schema.sql` is the latest, and `format1.py` brings an earlier one to it."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from engine.errors import InktraceError

VERSION = 2
TABLES = ("galleries", "samples", "identifications", "digit_sets", "matrices")


def check_version(db: DuckDBPyConnection, table: str = "format") -> int:
    """The database's format version. One that is newer than this code is refused."""
    [(version,)] = db.execute(f"SELECT version FROM {table}").fetchall()
    if version > VERSION:
        raise InktraceError(
            f"This workspace has format {version}, from a newer Inktrace; this one reads up to format "
            f"{VERSION}. It was left untouched. Upgrade Inktrace, or set INKTRACE_HOME to another folder."
        )
    return int(version)


def create(db: DuckDBPyConnection) -> None:
    db.execute(f"CREATE TABLE format AS SELECT {VERSION} AS version")
    db.execute(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
