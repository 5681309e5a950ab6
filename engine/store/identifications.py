"""Past identifications, in SQL. Each function runs in the caller's transaction."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from duckdb import DuckDBPyConnection

from engine.store.rows import AMONG, insert


@dataclass(frozen=True)
class Past:
    """An answer as it was given. `formats/1/galleries.sql` explains the fields; `made` is in UTC."""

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

    @property
    def named(self) -> str | None:
        """The first writer, unless the verdict is that it is none of them."""
        return self.ranking[0][0] if self.verdict != "none" else None


_REUSABLE = "whole AND gallery = ? AND revision = ? AND model = ?"


def add(db: DuckDBPyConnection, answers: Iterable[Past]) -> None:
    rows = ({**vars(past), "ranking": json.dumps(past.ranking, ensure_ascii=False)} for past in answers)
    insert(db, "identifications", (list(row.values()) for row in rows))


def latest(db: DuckDBPyConnection, gallery: str | None, search: str, limit: int) -> list[Past]:
    """Newest first: those whose file or first writer holds the search text, in any letter case."""
    clause = """
        gallery = coalesce($1, gallery)
        AND contains(lower(file || ' ' || coalesce(json_extract_string(ranking, '$[0][0]'), '')), lower($2))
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


def forget_pages(db: DuckDBPyConnection, pages: Iterable[tuple[str, int]]) -> None:
    """Delete the answers about these pages, each a digest and a number, in whichever gallery."""
    keys = [f"{digest}:{page}" for digest, page in pages]
    db.execute(f"DELETE FROM identifications WHERE digest || ':' || page {AMONG}", [keys])


def forget_writers(db: DuckDBPyConnection, gallery: str, writers: Collection[str]) -> None:
    """Delete the answers that may be about these writers' hands, and strike their names from the others."""
    others = [
        replace(past, ranking=tuple(pair for pair in past.ranking if pair[0] not in writers))
        for past in _take_naming(db, gallery, writers)
        if past.ranking[0][0] not in writers or past.verdict == "none"
    ]
    add(db, [past for past in others if past.ranking])


def rename_writer(db: DuckDBPyConnection, gallery: str, old: str, new: str) -> None:
    """Follow a renaming or a merge, so that removing the writer later still finds every answer."""

    def renamed(past: Past) -> Past:
        chances: dict[str, float] = {}
        for writer, probability in past.ranking:
            name = new if writer == old else writer
            chances[name] = chances.get(name, 0) + probability
        return replace(past, ranking=tuple(sorted(chances.items(), key=lambda pair: -pair[1])))

    add(db, map(renamed, _take_naming(db, gallery, [old])))


def _take_naming(db: DuckDBPyConnection, gallery: str, writers: Collection[str]) -> list[Past]:
    """Delete the answers that rank any of these writers, and return them less any reason that names one."""
    clause = "gallery = ? AND list_has_any(json_extract_string(ranking, '$[*][0]'), ?::TEXT[])"
    found = _select(db, clause, [gallery, list(writers)])
    delete(db, [past.id for past in found])
    return [
        replace(past, reason="") if any(name in past.reason for name in writers) else past for past in found
    ]


def _select(db: DuckDBPyConnection, clause: str, values: Sequence[Any]) -> list[Past]:
    found = [
        Past(*row) for row in db.execute(f"SELECT * FROM identifications WHERE {clause}", values).fetchall()
    ]
    return [replace(past, ranking=tuple(map(tuple, json.loads(str(past.ranking))))) for past in found]
