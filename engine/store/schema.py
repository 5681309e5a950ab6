"""The database's format. The SQL in `formats/N` turns format N - 1 into format N, and never changes."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from engine.errors import InktraceError

FORMATS = Path(__file__).parent / "formats"


def latest_version(formats: Path = FORMATS) -> int:
    return max(int(folder.name) for folder in formats.glob("[0-9]*"))


def check_version(db: DuckDBPyConnection, formats: Path = FORMATS) -> int:
    """The database's format version. One that is newer than this code is refused."""
    [(version,)] = db.execute("SELECT version FROM format").fetchall()
    if version > latest_version(formats):
        raise InktraceError(
            f"This workspace has format {version}, from a newer Inktrace; this one reads up to format "
            f"{latest_version(formats)}. It was left untouched. Upgrade Inktrace, or set INKTRACE_HOME to "
            "another folder."
        )
    return int(version)


def create(db: DuckDBPyConnection) -> None:
    """Give an empty database format 0, from which `migrate` takes it."""
    # `erasing` is set while deleted rows may still lie in the file's free blocks.
    db.execute("CREATE TABLE format AS SELECT 0 AS version, false AS erasing")


def migrate(db: DuckDBPyConnection, formats: Path = FORMATS) -> None:
    """Bring the database to the latest format. Each step is one transaction, so a kill loses nothing."""
    for version in range(check_version(db, formats) + 1, latest_version(formats) + 1):
        db.begin()
        for script in sorted((formats / str(version)).glob("*.sql")):
            db.execute(script.read_text(encoding="utf-8"))
        db.execute("UPDATE format SET version = ?", [version])
        db.commit()
