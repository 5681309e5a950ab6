"""Galleries and their samples, in SQL. Each function runs in the caller's transaction."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime

from duckdb import DuckDBPyConnection

from engine.store.rows import AMONG, insert

TABLES = "galleries", "samples"
NO_ORIGINAL = "its original is missing"
"""The one note that the store itself reads."""


@dataclass(frozen=True)
class Sample:
    """An enrolled page or image. `schema.sql` explains the fields; `added` is in UTC."""

    id: str
    writer: str
    name: str
    label: str
    digest: str
    page: int
    words: int
    marks: str
    added: datetime
    model: str = field(repr=False)
    inks: str = field(repr=False)
    vectors: str = field(repr=False)
    note: str = ""

    @property
    def marked(self) -> bool:
        """Whether the user chose its words, so that they can't be found again from the original."""
        return bool(self.marks)

    @property
    def content(self) -> tuple[str, str, int, str]:
        """The same for the same image enrolled twice."""
        return self.writer, self.digest, self.page, self.marks


_SAMPLE = ", ".join(column.name for column in fields(Sample))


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


def absent(db: DuckDBPyConnection, gallery: str, names: Collection[str]) -> set[str]:
    """Those of the names that no writer in the gallery has."""
    query = f"SELECT DISTINCT writer FROM samples WHERE gallery = ? AND writer {AMONG}"
    return set(names) - {name for (name,) in db.execute(query, [gallery, list(names)]).fetchall()}


def samples(db: DuckDBPyConnection, gallery: str, writer: str | None = None) -> list[Sample]:
    """One writer's or everyone's, in the order of enrolment."""
    return _select(db, "gallery = ? AND writer = coalesce(?, writer)", gallery, writer)


def by_id(db: DuckDBPyConnection, gallery: str, ids: Collection[str]) -> list[Sample]:
    return _select(db, f"gallery = ? AND id {AMONG}", gallery, list(ids))


def of_files(db: DuckDBPyConnection, gallery: str | None, digests: Collection[str]) -> list[Sample]:
    """The samples that came from these originals, in one gallery or in any."""
    return _select(db, f"gallery = coalesce(?, gallery) AND digest {AMONG}", gallery, list(digests))


def changed(db: DuckDBPyConnection, gallery: str, since: int) -> list[Sample]:
    """All the samples of each writer who changed after a revision."""
    return _select(db, "gallery = ? AND revision > ?", gallery, since)


def noted(db: DuckDBPyConnection, gallery: str) -> list[Sample]:
    return _select(db, "gallery = ? AND note != ''", gallery)


def add(db: DuckDBPyConnection, gallery: str, offered: Sequence[Sample]) -> list[Sample]:
    """Add the samples that their writers do not have yet, and return them. The caller stages their files."""
    held = {one.content for one in of_files(db, gallery, {one.digest for one in offered})}
    new = []
    for one in offered:
        if one.content not in held:
            held.add(one.content)
            new.append(one)
    insert(db, "samples", ((*vars(one).values(), gallery, 0) for one in new))
    touch(db, gallery, list({one.writer for one in new}))
    return new


def replace_readings(db: DuckDBPyConnection, gallery: str, new: Sequence[Sample]) -> None:
    """What the user did meanwhile stands: a removal, a renaming, or another choice of words."""
    columns = "marks", "words", "model", "inks", "vectors", "note"
    db.execute(f"CREATE OR REPLACE TEMP TABLE new AS SELECT id, {', '.join(columns)} FROM samples LIMIT 0")
    insert(db, "new", ([one.id, *(getattr(one, column) for column in columns)] for one in new))
    changes = ", ".join(f"{column} = new.{column}" for column in columns)
    db.execute(
        f"UPDATE samples SET {changes} FROM new WHERE samples.id = new.id AND samples.marks = new.marks"
    )
    touch(db, gallery, list({one.writer for one in by_id(db, gallery, [one.id for one in new])}))


def mark(db: DuckDBPyConnection, sample: Sample) -> None:
    """Note the user's new choice of words. The caller goes on to `replace_readings`."""
    db.execute("UPDATE samples SET marks = ? WHERE id = ?", [sample.marks, sample.id])


def move(db: DuckDBPyConnection, gallery: str, source: str, into: str) -> None:
    """Give one writer's samples to another. An image that both have is kept once."""
    held = {sample.content[1:] for sample in samples(db, gallery, into)}
    remove(db, gallery, [sample for sample in samples(db, gallery, source) if sample.content[1:] in held])
    db.execute("UPDATE samples SET writer = ? WHERE gallery = ? AND writer = ?", [into, gallery, source])
    touch(db, gallery, [into])


def remove(db: DuckDBPyConnection, gallery: str, gone: Sequence[Sample]) -> None:
    ids = [sample.id for sample in gone]
    db.execute(f"DELETE FROM samples WHERE id {AMONG}", [ids])
    touch(db, gallery, sorted({sample.writer for sample in gone}))


def delete(db: DuckDBPyConnection, gallery: str) -> None:
    """The caller removes its samples first."""
    db.execute("DELETE FROM galleries WHERE name = ?", [gallery])


def _select(db: DuckDBPyConnection, clause: str, *values: object) -> list[Sample]:
    rows = db.execute(f"SELECT {_SAMPLE} FROM samples WHERE {clause} ORDER BY rowid", values).fetchall()
    return [Sample(*row) for row in rows]
