"""Files' bytes in the database, each once, under its digest."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, groupby, islice

from duckdb import DuckDBPyConnection

from engine.errors import InktraceError

_PART = 65_536


def insert(db: DuckDBPyConnection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Insert rows a few hundred to a statement. `executemany` runs one statement for each."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, 256)):
        row = f"({', '.join('?' * len(chunk[0]))})"
        db.execute(f"INSERT INTO {table} VALUES {', '.join([row] * len(chunk))}", list(chain(*chunk)))


def put(db: DuckDBPyConnection, files: Mapping[str, bytes]) -> None:
    """Store those that are not there yet."""
    if not files:
        return
    query = "SELECT digest FROM documents WHERE part = 0 AND digest IN (SELECT unnest(?))"
    present = {digest for (digest,) in db.execute(query, [list(files)]).fetchall()}
    parts = (
        (digest, part, data[start : start + _PART])
        for digest, data in files.items()
        if digest not in present
        for part, start in enumerate(range(0, len(data), _PART))
    )
    insert(db, "documents", parts)


def get(db: DuckDBPyConnection, digests: Collection[str]) -> dict[str, bytes]:
    wanted = sorted(set(digests))
    # Written out, the list is pushed into the scan, which then skips every other file's bytes.
    query = f"SELECT digest, part, data FROM documents WHERE digest IN ({', '.join('?' * len(wanted))})"
    parts = sorted(db.execute(query, wanted).fetchall()) if wanted else []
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
