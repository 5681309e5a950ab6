"""From format 1, which kept files, ink and vectors as blobs in the database."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection
from safetensors import numpy as safetensors

from engine.ink.read import label_of
from engine.progress import Progress
from engine.store.files import Staging
from engine.store.rows import insert

TABLES = ("galleries", "samples", "identifications", "digit_sets", "matrices", "documents", "embeddings")

Read = Callable[[str], list[tuple[Any, ...]]]
"""Runs a query. A salvage's gives no rows where they can't be read."""

# Of heavy rows in memory at once: each is 64 kB of a file, or the words of a page.
_PARTS, _SAMPLES = 256, 16


def copy(db: DuckDBPyConnection, staged: Staging, progress: Progress, read: Read | None = None) -> None:
    """Fill an empty database of the latest format from the one attached as `old`.

    Where `read` leaves something out, the record that needs it names a file that is missing.
    """
    read = read or (lambda query: db.execute(query).fetchall())
    # DuckDB would otherwise keep every block that it has read.
    db.execute("SET memory_limit = '400MB'")
    files = read("SELECT list(rowid ORDER BY part) FROM old.documents GROUP BY digest ORDER BY min(rowid)")
    rows = [row for (row,) in read("SELECT rowid FROM old.embeddings ORDER BY 1")]
    for done, (parts,) in enumerate(files, 1):
        staged.put(b"".join(data for (data,) in _heavy(read, "documents", "data", parts, _PARTS)))
        progress(done, len(files) + len(rows))

    samples = read(
        "SELECT id, writer, name, digest, page, words, marks, added, gallery, revision FROM old.samples"
    )
    counts, embedded = {row[0]: row[5] for row in samples}, {}
    for id, model, inks, vectors in _heavy(
        read, "embeddings", "sample, model, inks, vectors", rows, _SAMPLES
    ):
        if id in counts:
            shaped = np.frombuffer(vectors, "<f4").reshape(counts[id], -1)
            embedded[id] = model, staged.put(inks), staged.put(safetensors.save({"vectors": shaped}))
        progress(len(files) + len(embedded), len(files) + len(rows))
    lost = "", "0" * 64, "0" * 64
    insert(
        db,
        "samples",
        (
            (
                id,
                writer,
                name,
                label_of(name),
                *page,
                "",
                added,
                *embedded.get(id, lost),
                "",
                gallery,
                revision,
            )
            for id, writer, name, *page, added, gallery, revision in samples
        ),
    )

    # Format 1 wrote each renaming into the answers, so their names are today's.
    own_names = "(SELECT json_group_object(name, name) FROM unnest(ranking ->> '$[*][0]') names(name))"
    for table, columns in [
        ("galleries", "*"),
        ("matrices", "*"),
        ("identifications", f"*, '{{}}', {own_names}"),
    ]:
        read(f"INSERT INTO {table} SELECT {columns} FROM old.{table} ORDER BY rowid")
    rows = [row for (row,) in read("SELECT rowid FROM old.digit_sets ORDER BY 1")]
    for name, pictures, encoder, vectors in _heavy(read, "digit_sets", "*", rows, 1):
        insert(db, "digit_sets", [(name, staged.put(pictures), encoder, staged.put(vectors))])


def clear_leftovers(folder: Path) -> None:
    shutil.rmtree(folder / "spill", ignore_errors=True)


def _heavy(read: Read, table: str, columns: str, rows: Sequence[int], most: int) -> Iterator[tuple[Any, ...]]:
    """These rows, by number. Any other filter would have DuckDB read 2,048 rows' blobs at a time."""
    for _, pairs in groupby(enumerate(rows), lambda pair: (pair[1] - pair[0], pair[0] // most)):
        run = [row for _, row in pairs]
        yield from read(f"SELECT {columns} FROM old.{table} WHERE rowid BETWEEN {run[0]} AND {run[-1]}")
