"""Galleries, their samples and their embeddings, in SQL. Each function runs in the caller's transaction."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from duckdb import DuckDBPyConnection

from engine.arrays import Array
from engine.store.rows import AMONG, fetch, insert


@dataclass(frozen=True)
class Sample:
    """An enrolled page or image. `added` is in UTC."""

    id: str
    writer: str
    name: str
    digest: str
    page: int
    words: int
    marks: str
    added: datetime

    @property
    def marked(self) -> bool:
        """Whether the user chose its words, so that they can't be found again from the original."""
        return bool(self.marks)

    @property
    def content(self) -> tuple[str, str, int, str]:
        """The same for the same image enrolled twice."""
        return self.writer, self.digest, self.page, self.marks


@dataclass(frozen=True, eq=False)
class Embedded:
    """A sample with its words' packed ink, and their vectors (words, D) under a model."""

    sample: Sample
    model: str
    inks: bytes = field(repr=False)
    vectors: Array = field(repr=False)


_SAMPLE = "id, writer, name, digest, page, words, marks, added"
_JOINED = "samples JOIN embeddings ON sample = id"


def names(db: DuckDBPyConnection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM galleries ORDER BY name").fetchall()]


def revision(db: DuckDBPyConnection, gallery: str) -> int:
    """0 for a gallery that does not exist."""
    rows = db.execute("SELECT revision FROM galleries WHERE name = ?", [gallery]).fetchall()
    return int(rows[0][0]) if rows else 0


def touch(db: DuckDBPyConnection, gallery: str, writers: Sequence[str] = ()) -> None:
    """Note that these writers changed. Makes the gallery if it is new."""
    last = revision(db, gallery)
    now = max(last + 1, time.time_ns())
    if last:
        db.execute("UPDATE galleries SET revision = ? WHERE name = ?", [now, gallery])
    else:
        db.execute("INSERT INTO galleries VALUES (?, ?)", [gallery, now])
    query = f"UPDATE samples SET revision = ? WHERE gallery = ? AND writer {AMONG}"
    db.execute(query, [now, gallery, list(writers)])


def writers(db: DuckDBPyConnection, gallery: str) -> list[tuple[str, int, int]]:
    """Each writer's name, samples and words."""
    query = "SELECT writer, count(*), sum(words) FROM samples WHERE gallery = ? GROUP BY writer"
    return db.execute(query, [gallery]).fetchall()


def count_writers(db: DuckDBPyConnection, gallery: str) -> int:
    query = "SELECT count(DISTINCT writer) FROM samples WHERE gallery = ?"
    return int(db.execute(query, [gallery]).fetchall()[0][0])


def samples(db: DuckDBPyConnection, gallery: str, writer: str | None = None) -> list[Sample]:
    """One writer's or everyone's, in the order of enrolment."""
    query = f"SELECT {_SAMPLE} FROM samples WHERE gallery = ? AND writer = coalesce(?, writer) ORDER BY rowid"
    return [Sample(*row) for row in db.execute(query, [gallery, writer]).fetchall()]


def stale_samples(db: DuckDBPyConnection, gallery: str, model: str, since: int) -> list[Sample]:
    """Those changed after a revision, and embedded by another model."""
    query = f"SELECT {_SAMPLE} FROM {_JOINED} WHERE gallery = ? AND revision > ? AND model != ?"
    rows = db.execute(f"{query} ORDER BY digest, page", [gallery, since, model]).fetchall()
    return [Sample(*row) for row in rows]


def embedded(db: DuckDBPyConnection, wanted: Sequence[Sample]) -> list[Embedded]:
    """Those of the samples that still exist, in their order."""
    found = fetch(db, "embeddings", "sample, model, inks, vectors", "sample", [one.id for one in wanted])
    rows = {id: row for id, *row in found}
    return [
        Embedded(sample, row[0], row[1], _vectors(row[2], sample.words))
        for sample in wanted
        if (row := rows.get(sample.id))
    ]


def changed_hands(db: DuckDBPyConnection, gallery: str, since: int) -> dict[str, list[Array]]:
    """For each writer changed after a revision, one (words, D) array a sample."""
    query = "SELECT id, writer, words FROM samples WHERE gallery = ? AND revision > ? ORDER BY rowid"
    changed = db.execute(query, [gallery, since]).fetchall()
    vectors = dict(fetch(db, "embeddings", "sample, vectors", "sample", [id for id, _, _ in changed]))
    hands: dict[str, list[Array]] = {}
    for id, writer, words in changed:
        hands.setdefault(writer, []).append(_vectors(vectors[id], words))
    return hands


def add(db: DuckDBPyConnection, gallery: str, offered: Sequence[Embedded]) -> list[Sample]:
    """Add the samples that their writers do not have yet, and return them. The caller stores their files."""
    query = f"SELECT {_SAMPLE} FROM samples WHERE gallery = ? AND writer {AMONG}"
    rows = db.execute(query, [gallery, list({one.sample.writer for one in offered})]).fetchall()
    held = {Sample(*row).content for row in rows}
    new = []
    for one in offered:
        if one.sample.content not in held:
            held.add(one.sample.content)
            new.append(one)
    insert(db, "samples", [(*vars(one.sample).values(), gallery, 0) for one in new])
    _insert_embeddings(db, new)
    touch(db, gallery, list({one.sample.writer for one in new}))
    return [one.sample for one in new]


def replace_embeddings(db: DuckDBPyConnection, gallery: str, new: Sequence[Embedded]) -> None:
    """Samples that were removed meanwhile stay removed, and renamed ones keep their new writer."""
    query = f"SELECT id, writer FROM samples WHERE id {AMONG}"
    living = dict(db.execute(query, [[one.sample.id for one in new]]).fetchall())
    new = [one for one in new if one.sample.id in living]
    db.execute(f"DELETE FROM embeddings WHERE sample {AMONG}", [list(living)])
    _insert_embeddings(db, new)
    db.execute(
        "UPDATE samples SET words = new.words "
        "FROM (SELECT unnest(?::TEXT[]) AS id, unnest(?::INTEGER[]) AS words) new WHERE samples.id = new.id",
        [[one.sample.id for one in new], [len(one.vectors) for one in new]],
    )
    touch(db, gallery, sorted(set(living.values())))


def move(db: DuckDBPyConnection, gallery: str, source: str, into: str) -> None:
    """Give one writer's samples to another. An image that both have is kept once."""
    held = {sample.content[1:] for sample in samples(db, gallery, into)}
    remove(db, gallery, [sample for sample in samples(db, gallery, source) if sample.content[1:] in held])
    db.execute("UPDATE samples SET writer = ? WHERE gallery = ? AND writer = ?", [into, gallery, source])
    touch(db, gallery, [into])


def remove(db: DuckDBPyConnection, gallery: str, gone: Sequence[Sample]) -> None:
    ids = [sample.id for sample in gone]
    db.execute(f"DELETE FROM embeddings WHERE sample {AMONG}", [ids])
    db.execute(f"DELETE FROM samples WHERE id {AMONG}", [ids])
    touch(db, gallery, sorted({sample.writer for sample in gone}))


def delete(db: DuckDBPyConnection, gallery: str) -> None:
    """The caller removes its samples first."""
    db.execute("DELETE FROM galleries WHERE name = ?", [gallery])


def _insert_embeddings(db: DuckDBPyConnection, new: Sequence[Embedded]) -> None:
    rows = ((one.sample.id, one.model, one.inks, one.vectors.astype("<f4").tobytes()) for one in new)
    insert(db, "embeddings", rows)


def _vectors(data: bytes, words: int) -> Array:
    return np.frombuffer(data, "<f4").reshape(words, -1)
