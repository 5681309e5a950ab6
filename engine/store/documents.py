"""Files' bytes in the database, each once, under its digest."""

from collections.abc import Collection, Mapping
from itertools import groupby

from duckdb import DuckDBPyConnection

from engine.errors import InktraceError
from engine.store.rows import AMONG, fetch, insert

_PART = 65_536


def put(db: DuckDBPyConnection, files: Mapping[str, bytes]) -> None:
    """Store those that are not there yet."""
    if not files:
        return
    query = f"SELECT digest FROM documents WHERE part = 0 AND digest {AMONG}"
    present = {digest for (digest,) in db.execute(query, [list(files)]).fetchall()}
    parts = (
        (digest, part, data[start : start + _PART])
        for digest, data in files.items()
        if digest not in present
        for part, start in enumerate(range(0, len(data), _PART))
    )
    insert(db, "documents", parts)


def get(db: DuckDBPyConnection, digests: Collection[str]) -> dict[str, bytes]:
    wanted = set(digests)
    parts = sorted(fetch(db, "documents", "digest, part, data", "digest", wanted))
    files = {digest: b"".join(row[2] for row in rows) for digest, rows in groupby(parts, lambda row: row[0])}
    if len(files) < len(wanted):
        raise InktraceError("That file has been removed from the workspace.")
    return files


def sweep(db: DuckDBPyConnection) -> None:
    """Delete the files that nothing uses any more."""
    db.execute("""
        DELETE FROM documents WHERE digest NOT IN (
            SELECT digest FROM samples UNION SELECT kept FROM identifications WHERE kept IS NOT NULL)
    """)
