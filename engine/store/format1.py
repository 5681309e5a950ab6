"""From format 1, which kept files, ink and vectors as blobs in the database."""

from collections import defaultdict

import numpy as np
from safetensors import numpy as safetensors

from engine.ink.read import label_of
from engine.progress import Progress
from engine.store.files import Staging
from engine.store.rows import Scanner, insert

BLOBS = {"documents": 256, "embeddings": 16, "digit_sets": 1}
"""The tables with blobs, and how many rows to hold at once. One is 64 kB of a file, or a page's words."""

# DuckDB would otherwise keep every block that it has read.
MEMORY_LIMIT = "SET memory_limit = '300MB'"


def copy(old: Scanner, staged: Staging, progress: Progress) -> None:
    """Fill an empty database of the latest format.

    Where a lenient scanner leaves something out, the record that needs it names a file that is missing.
    """
    _copy_samples(old, staged, progress)
    # Format 1 wrote each renaming into the answers, so their names are today's.
    names = "(SELECT json_group_object(name, name) FROM unnest(ranking ->> '$[*][0]') names(name))"
    old.whole(f"INSERT INTO identifications SELECT *, '{{}}', {names}", "identifications")
    for table in ("galleries", "matrices"):
        old.whole(f"INSERT INTO {table} SELECT *", table)
    for name, pictures, encoder, embedded in old.stepwise("SELECT *", "digit_sets", BLOBS["digit_sets"]):
        insert(old.db, "digit_sets", [(name, staged.put(pictures), encoder, staged.put(embedded))])


def _copy_samples(old: Scanner, staged: Staging, progress: Progress) -> None:
    samples = old.whole("SELECT *", "samples")
    files = defaultdict(list)
    for _, row, digest in sorted(old.whole("SELECT part, rowid, digest", "documents")):
        files[digest].append(row)
    old.db.execute(MEMORY_LIMIT)
    steps = len(files) + len(samples)
    for done, rows in enumerate(files.values(), 1):
        parts = old.stepwise("SELECT data", "documents", BLOBS["documents"], rows)
        staged.put(b"".join(part for (part,) in parts))
        progress(done, steps)

    words, embedded = {row[0]: row[5] for row in samples}, {}
    for id, model, inks, vectors in old.stepwise("SELECT *", "embeddings", BLOBS["embeddings"]):
        if id in words:
            shaped = np.frombuffer(vectors, "<f4").reshape(words[id], -1)
            embedded[id] = model, staged.put(inks), staged.put(safetensors.save({"vectors": shaped}))
            progress(len(files) + len(embedded), steps)
    old.db.execute("RESET memory_limit")

    lost = "", "0" * 64, "0" * 64
    converted = (
        (id, writer, name, label_of(name), *page, *embedded.get(id, lost), "", gallery, revision)
        for id, writer, name, *page, gallery, revision in samples
    )
    insert(old.db, "samples", converted)
