"""Identify every page of many files. Answers are kept as they come, so a rerun picks up where it stopped."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from engine.arrays import Array
from engine.errors import InktraceError
from engine.ink.files import File
from engine.ink.writing import Writing
from engine.parallel import bunches
from engine.progress import Progress, silent
from engine.store import Workspace, identifications
from engine.store.identifications import Past
from engine.writers import history
from engine.writers.answer import Answer, Identification, attribute
from engine.writers.gallery import Gallery
from engine.writers.pages import Leaf, Unread, each_bunch, find_page

COLUMNS = (
    "file",
    "page",
    "verdict",
    "writer",
    "probability",
    "second",
    "second_probability",
    "words",
    "error",
)

# A connection costs as much as several words, so answers are stored together. A kill loses one such spell.
_SPELL_SECONDS = 2.0
# So many small pictures are scored together, unless they reach so many pixels first.
_TOGETHER, _PIXELS = 32, 4_000_000


@dataclass(frozen=True)
class Row:
    """A page's answer or its error. A file that can't be opened has no page. `reused`: from history."""

    file: str
    label: str
    """As much of `file` as may leave the machine."""
    page: int | None
    answer: Past | None = None
    error: str | None = None
    reused: bool = False

    @property
    def outcome(self) -> str:
        """The verdict, or "error"."""
        return self.answer.verdict if self.answer else "error"

    def mentions(self, text: str) -> bool:
        """Whether the file's name or the likeliest writer's holds the text, in any letter case."""
        return text.casefold() in f"{self.file} {(self.answer and self.answer.likeliest) or ''}".casefold()

    def cells(self) -> list[object]:
        """In the order of COLUMNS. No writer is named where a stranger is at least as probable."""
        ranking = self.answer.ranking if self.answer and self.answer.likeliest else ()
        first, second, *_ = [*ranking, (None, None), (None, None)]
        words = self.answer.words if self.answer else None
        error = self.error and self.error.replace(self.file, self.label)
        return [self.label, self.page, self.outcome, *first, *second, words, error]


@dataclass(frozen=True)
class _Pending:
    """A row whose answer is still to be stored, or to be fetched by its id."""

    row: Row
    entry: history.Entry | None = None
    known: str | None = None


@dataclass(frozen=True)
class _Found:
    leaf: Leaf
    writing: Writing


def identify_files(gallery: Gallery, files: Sequence[File], progress: Progress = silent) -> Iterator[Row]:
    """A row for each page, in order. A row is in the history by the time that it is yielded.

    A page is answered again only if its file's bytes, the gallery or the model have changed, or if an
    XML file lies beside it.
    """
    roster, revision = gallery.roster, gallery.revision
    if not len(roster):
        raise InktraceError(f"The gallery {gallery.name} is empty. Enrol some writers first.")
    with gallery.workspace.connect() as db:
        known = identifications.reusable(db, gallery.name, revision, gallery.model.hash)

    def read(leaf: Leaf) -> _Pending | _Found:
        if not leaf.document.sidecar and (id := known.get((leaf.document.digest, leaf.number))):
            return _Pending(Row(leaf.file.name, leaf.file.label, leaf.number), known=id)
        try:
            return _Found(leaf, find_page(leaf.document, leaf.number).writing)
        except Exception as error:
            return _failed(leaf, error)

    def answer(found: Sequence[_Found]) -> list[_Pending]:
        try:
            lots = [[word.ink for word in one.writing.words] for one in found]
            return list(map(pending, found, attribute(gallery.model, roster, lots)))
        except Exception as error:
            if len(found) == 1:
                return [_failed(found[0].leaf, error)]
            return [result for one in found for result in answer([one])]

    def pending(found: _Found, result: tuple[Answer, Array]) -> _Pending:
        leaf, answered = (
            found.leaf,
            Identification(**vars(result[0]), writings=(found.writing,), vectors=result[1]),
        )
        path = str(leaf.file.path.absolute()) if leaf.file.path else None
        whole = not leaf.document.sidecar  # Its lines may be some of the page's, and may change.
        entry = history.entry(gallery, revision, answered, leaf.document, leaf.number, path, whole=whole)
        return _Pending(Row(leaf.file.name, leaf.file.label, leaf.number, entry[0]), entry)

    def work(leaves: list[Leaf]) -> Iterator[_Pending]:
        # A small file can still be a huge picture.
        for some in bunches(
            map(read, leaves), lambda one: isinstance(one, _Found) and one.writing.image.size / _PIXELS
        ):
            answers = iter(answer([one for one in some if isinstance(one, _Found)]))
            yield from (next(answers) if isinstance(one, _Found) else one for one in some)

    results = (
        _Pending(Row(result.file.name, result.file.label, None, error=result.error))
        if isinstance(result, Unread)
        else result
        for result in each_bunch(work, files, progress, _TOGETHER)
    )
    for spell in _spells(results):
        yield from _settle(gallery, spell)


def still_recorded(workspace: Workspace, rows: Sequence[Row]) -> list[Row]:
    """The rows as the history has them now: without erased answers, and without erased writers' names."""
    with workspace.connect() as db:
        kept = identifications.by_id(db, [row.answer.id for row in rows if row.answer])
    now = {past.id: past for past in kept}
    return [
        replace(row, answer=now[row.answer.id]) if row.answer else row
        for row in rows
        if not row.answer or row.answer.id in now
    ]


def _failed(leaf: Leaf, error: Exception) -> _Pending:
    """Even a fault of ours must not cost the thousand files after this one."""
    name, number = leaf.file.name, leaf.number
    ours = f"{name}: Inktrace failed on page {number} ({error!r})"
    return _Pending(
        Row(name, leaf.file.label, number, error=str(error) if isinstance(error, InktraceError) else ours)
    )


def _spells(results: Iterable[_Pending]) -> Iterator[list[_Pending]]:
    spell, start = [], time.monotonic()
    for result in results:
        spell.append(result)
        if time.monotonic() - start > _SPELL_SECONDS:
            yield spell
            spell, start = [], time.monotonic()
    yield spell


def _settle(gallery: Gallery, spell: Sequence[_Pending]) -> Iterator[Row]:
    if entries := [pending.entry for pending in spell if pending.entry]:
        history.store(gallery.workspace, entries)
    fetched = {}
    if ids := [pending.known for pending in spell if pending.known]:
        with gallery.workspace.connect() as db:
            fetched = {past.id: past for past in identifications.by_id(db, ids)}
    for pending in spell:
        if pending.known is None:
            yield pending.row
        elif pending.known in fetched:
            yield replace(pending.row, answer=fetched[pending.known], reused=True)
        else:
            error = f"{pending.row.file}: its answer was erased while the batch ran; run it again"
            yield replace(pending.row, error=error)
