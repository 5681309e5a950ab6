"""The atlas's records: kept digit sets, and the matrices that it has shown."""

import hashlib
import json
from collections.abc import Sequence

from engine.errors import InktraceError
from engine.store.workspace import Workspace

# Every move of a control makes a matrix, so only the latest are kept.
MAX_MATRICES = 200


def record_matrix(
    workspace: Workspace,
    settings: str,
    labels: Sequence[str],
    similarity: Sequence[Sequence[float | None]],
    newick: str,
) -> None:
    values = [settings, json.dumps(labels), json.dumps(similarity), newick]
    digest = hashlib.sha256("".join(values).encode()).hexdigest()
    with workspace.connect() as db:
        if not db.execute("SELECT 1 FROM matrices WHERE digest = ?", [digest]).fetchall():
            db.execute(
                "INSERT INTO matrices VALUES (?, now(), ?, ?::JSON::TEXT[], ?::JSON::DOUBLE[][], ?)",
                [digest, *values],
            )
            db.execute(
                "DELETE FROM matrices "
                "WHERE digest IN (SELECT digest FROM matrices ORDER BY made DESC OFFSET ?)",
                [MAX_MATRICES],
            )


def save_set(workspace: Workspace, name: str, pictures: bytes, encoder: str, embedded: bytes) -> None:
    with workspace.staging() as staged:
        row = [name, staged.put(pictures), encoder, staged.put(embedded)]
        with workspace.change("digit_sets", adding=staged) as db:
            if db.execute("SELECT 1 FROM digit_sets WHERE name = ?", [name]).fetchall():
                raise InktraceError(
                    f"A script named {name} is already kept. Remove it, or choose another name."
                )
            db.execute("INSERT INTO digit_sets VALUES (?, ?, ?, ?)", row)


def saved_sets(workspace: Workspace, encoder: str) -> list[tuple[str, bytes, bytes | None]]:
    """Each set's name and embedding or, if another encoder made that embedding, its pictures."""
    if not workspace.database.exists():
        return []
    read = workspace.files.read
    with workspace.connect() as db:
        rows = db.execute("FROM digit_sets ORDER BY name").fetchall()
        return [
            (name, read(embedded), None) if own == encoder else (name, b"", read(pictures))
            for name, pictures, own, embedded in rows
        ]


def update_set(workspace: Workspace, name: str, encoder: str, embedded: bytes) -> None:
    with workspace.staging() as staged:
        row = [encoder, staged.put(embedded), name]
        with workspace.change("digit_sets", adding=staged) as db:
            db.execute("UPDATE digit_sets SET encoder = ?, embedded = ? WHERE name = ?", row)


def erase_set(workspace: Workspace, name: str) -> bool:
    """Remove a set, and every matrix that names it. False if no such set was kept."""
    with workspace.erase() as db:
        db.execute("DELETE FROM matrices WHERE list_contains(labels, ?)", [name])
        return bool(db.execute("DELETE FROM digit_sets WHERE name = ? RETURNING 1", [name]).fetchall())
