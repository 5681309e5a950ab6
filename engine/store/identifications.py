"""Past identifications, in SQL. Each function runs in the caller's transaction."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from duckdb import DuckDBPyConnection

from engine.store.rows import AMONG, insert


@dataclass(frozen=True)
class Past:
    """An answer as it was given. `schema.sql` explains the fields; `made` is in UTC."""

    id: str
    made: datetime
    gallery: str
    revision: int
    model: str
    file: str
    digest: str
    page: int
    words: int
    verdict: str
    ranking: tuple[tuple[str, float], ...]
    stranger: float
    reason: str
    whole: bool
    path: str | None
    kept: str | None
    details: Mapping[str, Any] = field(hash=False)
    writers: Mapping[str, str] = field(hash=False)

    @property
    def named(self) -> str | None:
        """The first writer, unless the verdict is that it is none of them."""
        return self.ranking[0][0] if self.ranking and self.verdict != "none" else None

    @property
    def likeliest(self) -> str | None:
        """The writer to show: the one named, unless a stranger is at least as probable."""
        return self.named if self.named and self.ranking[0][1] > self.stranger else None


_REUSABLE = "whole AND gallery = ? AND revision = ? AND model = ?"
_NAMING = "gallery = ? AND list_has_any(writers ->> '$.*', ?::TEXT[])"
_AS_JSON = "ranking", "details", "writers"


def names_in(details: object) -> Iterator[str]:
    """The writers to whom an answer's details give some of the writing."""
    if isinstance(details, Mapping):
        for key, value in details.items():
            yield from [value] if key == "writer" and isinstance(value, str) else names_in(value)
    elif isinstance(details, list | tuple):
        for value in details:
            yield from names_in(value)


def add(db: DuckDBPyConnection, answers: Iterable[Past]) -> None:
    rows = (
        [
            json.dumps(value, ensure_ascii=False) if key in _AS_JSON else value
            for key, value in vars(past).items()
        ]
        for past in answers
    )
    insert(db, "identifications", rows)


def latest(db: DuckDBPyConnection, gallery: str | None, search: str, limit: int) -> list[Past]:
    """Newest first: those whose file or first writer, then or now, holds the text, in any letter case."""
    clause = """
        gallery = coalesce($1, gallery)
        AND contains(lower(concat_ws(' ', file, ranking ->> '$[0][0]', (writers ->> '$.*')[1])), lower($2))
        ORDER BY made DESC, rowid DESC LIMIT $3
    """
    return _select(db, clause, [gallery, search, limit])


def count(db: DuckDBPyConnection, gallery: str | None) -> int:
    query = "SELECT count(*) FROM identifications WHERE gallery = coalesce(?, gallery)"
    return int(db.execute(query, [gallery]).fetchall()[0][0])


def by_id(db: DuckDBPyConnection, ids: Sequence[str]) -> list[Past]:
    return _select(db, f"id {AMONG}", [list(ids)]) if ids else []


def reusable(db: DuckDBPyConnection, gallery: str, revision: int, model: str) -> dict[tuple[str, int], str]:
    """The ids of answers that would be given again today, by digest and page."""
    query = f"SELECT digest, page, id FROM identifications WHERE {_REUSABLE}"
    return {
        (digest, page): id for digest, page, id in db.execute(query, [gallery, revision, model]).fetchall()
    }


def delete(db: DuckDBPyConnection, ids: Sequence[str]) -> int:
    return len(
        db.execute(f"DELETE FROM identifications WHERE id {AMONG} RETURNING id", [list(ids)]).fetchall()
    )


def clear(db: DuckDBPyConnection, gallery: str | None) -> int:
    query = "DELETE FROM identifications WHERE gallery = coalesce(?, gallery) RETURNING id"
    return len(db.execute(query, [gallery]).fetchall())


def forget_pages(db: DuckDBPyConnection, gallery: str | None, pages: Iterable[tuple[str, int]]) -> None:
    """Delete the answers about these pages, each a digest and a number, in one gallery or in any."""
    clause = f"gallery = coalesce(?, gallery) AND digest || ':' || page {AMONG}"
    keys = [f"{digest}:{page}" for digest, page in pages]
    db.execute(f"DELETE FROM identifications WHERE {clause}", [gallery, keys])


def forget_writers(db: DuckDBPyConnection, gallery: str, writers: Collection[str]) -> None:
    """Delete the answers that may be about these writers' hands, and strike their names from the others."""
    found = _select(db, _NAMING, [gallery, list(writers)])
    delete(db, [past.id for past in found])
    add(db, filter(None, (without(past, writers) for past in found)))


def without(past: Past, erased: Collection[str]) -> Past | None:
    """An answer less the names of erased writers, or None if the writing itself may be theirs."""
    struck = {name for name, now in past.writers.items() if now in erased}
    ranking = tuple(pair for pair in past.ranking if pair[0] not in struck)
    if struck & {past.named, *names_in(past.details)} or (struck and not ranking):
        return None
    return replace(
        past,
        ranking=ranking,
        reason="" if any(name in past.reason for name in struck) else past.reason,
        writers={name: now for name, now in past.writers.items() if name not in struck},
    )


def follow_writer(db: DuckDBPyConnection, gallery: str, old: str, new: str) -> None:
    """Note a renaming or a merge, so that erasing the writer finds every answer. None of them changes."""
    query = f"SELECT id, writers FROM identifications WHERE {_NAMING}"
    rows = [
        (id, {name: new if now == old else now for name, now in json.loads(writers).items()})
        for id, writers in db.execute(query, [gallery, [old]]).fetchall()
    ]
    db.execute("CREATE OR REPLACE TEMP TABLE followed (id TEXT, writers TEXT)")
    insert(db, "followed", ((id, json.dumps(writers, ensure_ascii=False)) for id, writers in rows))
    db.execute(
        "UPDATE identifications i SET writers = followed.writers FROM followed WHERE i.id = followed.id"
    )


def _select(db: DuckDBPyConnection, clause: str, values: Sequence[Any]) -> list[Past]:
    db.execute(f"FROM identifications WHERE {clause}", values)
    columns = [column[0] for column in db.description]
    answers = []
    for row in db.fetchall():
        own = {
            key: json.loads(value) if key in _AS_JSON else value
            for key, value in zip(columns, row, strict=True)
        }
        own["ranking"] = tuple(map(tuple, own["ranking"]))
        answers.append(Past(**own))
    return answers
