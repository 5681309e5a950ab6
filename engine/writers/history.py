"""Past identifications: recorded by the interfaces, to be reopened or erased."""

import hashlib
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any, cast

from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.read import Document
from engine.ink.writing import Writing
from engine.store import Workspace, galleries, identifications
from engine.store.identifications import Past
from engine.writers.answer import Answer, Candidate, Identification, Verdict
from engine.writers.enrolment import now, storable
from engine.writers.gallery import Gallery
from engine.writers.packing import pack_writings, unpack_writings
from engine.writers.pages import find_page

RANKS_KEPT = 10

Entry = tuple[Past, bytes | None]
"""An answer, with its packed writing unless that can be found again on disk."""


def record(gallery: Gallery, result: Identification, document: Document, page: int = 1) -> Past:
    """Keep an answer with the very words that it was given for."""
    made = entry(gallery, gallery.revision, result, document, page, path=None, whole=False)
    store(gallery.workspace, [made])
    return made[0]


def entry(
    gallery: Gallery,
    revision: int,
    result: Identification,
    document: Document,
    page: int,
    path: str | None,
    whole: bool,
    details: Mapping[str, Any] | None = None,
) -> Entry:
    """`details` is whatever else the answer says, as JSON takes it, with names under the key "writer"."""
    ranking = tuple((one.writer, float(one.probability)) for one in result.ranking[:RANKS_KEPT])
    names = [*(name for name, _ in ranking), *identifications.names_in(details)]
    packed = None if path else pack_writings(result.writings)
    past = Past(
        id=uuid.uuid4().hex,
        made=now(),
        gallery=gallery.name,
        revision=revision,
        model=gallery.model.hash,
        file=storable(document.name),
        digest=document.digest,
        page=page,
        words=len(result.vectors),
        verdict=result.verdict,
        ranking=ranking,
        stranger=float(result.stranger),
        reason=result.reason,
        whole=whole,
        path=path and storable(path),
        kept=hashlib.sha256(packed).hexdigest() if packed else None,
        details=details or {},
        writers={name: name for name in names},
    )
    return past, packed


def store(workspace: Workspace, entries: Sequence[Entry]) -> None:
    """An answer that was made while one of its writers was being erased is treated as an earlier one is."""
    with workspace.staging() as staged:
        for _, packed in entries:
            if packed:
                staged.put(packed)
        with workspace.change("identifications", adding=staged) as db:
            for gallery in {past.gallery for past, _ in entries}:
                answers = [past for past, _ in entries if past.gallery == gallery]
                gone = galleries.absent(db, gallery, {name for past in answers for name in past.writers})
                identifications.add(db, filter(None, (identifications.without(one, gone) for one in answers)))


def latest(
    workspace: Workspace, gallery: str | None = None, search: str = "", limit: int = 1000
) -> tuple[list[Past], int]:
    """The newest answers whose file or first writer holds the search text, and how many answers there are."""
    with workspace.connect() as db:
        return identifications.latest(db, gallery, search, limit), identifications.count(db, gallery)


def answer_of(past: Past) -> Answer:
    ranking = tuple(Candidate(*pair) for pair in past.ranking)
    return Answer(cast(Verdict, past.verdict), ranking, past.stranger, past.reason)


def reopen(workspace: Workspace, past: Past) -> list[Writing]:
    """The writing that an answer was about."""
    if past.kept:
        with workspace.connect() as db:
            if not identifications.by_id(db, [past.id]):
                raise InktraceError("That answer has been erased.")
            return unpack_writings(workspace.files.read(past.kept))
    if not past.path:
        raise InktraceError("The writing was lost when the workspace was damaged.")
    files = list_files(past.path)
    for file in files:
        if len(files) == 1 or PurePath(file.name).name == PurePath(past.file).name:
            with suppress(InktraceError):
                if (document := file.read()).digest == past.digest:
                    return [find_page(document, past.page).writing]
    raise InktraceError(f"{past.path} has been moved or changed since, so the writing can't be shown.")


def delete(workspace: Workspace, ids: Iterable[str]) -> int:
    """Erase answers, and the writing that was kept with them. Returns how many there were."""
    with workspace.erase() as db:
        return identifications.delete(db, list(ids))


def clear(workspace: Workspace, gallery: str | None = None) -> int:
    """Erase all of one gallery's answers, or everyone's."""
    with workspace.erase() as db:
        return identifications.clear(db, gallery)
