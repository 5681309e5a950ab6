"""Identify every page of many files. Answers are kept as they come, so a rerun picks up where it stopped."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from engine.errors import InktraceError
from engine.ink.files import File
from engine.progress import Progress, silent
from engine.store import identifications
from engine.store.identifications import Past
from engine.writers import history
from engine.writers.answer import identify
from engine.writers.gallery import Gallery
from engine.writers.pages import Leaf, Unread, each_page, find_page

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


@dataclass(frozen=True)
class Row:
    """A page's answer or its error. A file that can't be opened has no page. `reused`: from history."""

    file: str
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
        return text.casefold() in f"{self.file} {(self.answer and self.answer.named) or ''}".casefold()

    def cells(self) -> list[object]:
        """In the order of COLUMNS. With the verdict `none`, no writer is named."""
        ranking = self.answer.ranking if self.answer and self.answer.named else ()
        first, second, *_ = [*ranking, (None, None), (None, None)]
        words = self.answer.words if self.answer else None
        return [self.file, self.page, self.outcome, *first, *second, words, self.error]


@dataclass(frozen=True)
class _Pending:
    """A row whose answer is still to be stored, or to be fetched by its id."""

    row: Row
    entry: history.Entry | None = None
    known: str | None = None


def identify_files(gallery: Gallery, files: Sequence[File], progress: Progress = silent) -> Iterator[Row]:
    """A row for each page, in order. A row is in the history by the time that it is yielded.

    A page is answered again only if its file's bytes, the gallery or the model have changed.
    """
    roster, revision = gallery.roster, gallery.revision
    if not len(roster):
        raise InktraceError(f"The gallery {gallery.name} is empty. Enrol some writers first.")
    with gallery.workspace.connect() as db:
        known = identifications.reusable(db, gallery.name, revision, gallery.model.hash)

    def work(leaf: Leaf) -> _Pending:
        name, number = leaf.file.name, leaf.number
        if id := known.get((leaf.document.digest, number)):
            return _Pending(Row(name, number), known=id)
        try:
            result = identify(gallery.model, roster, [find_page(leaf.document, number).writing])
        except InktraceError as error:
            return _Pending(Row(name, number, error=str(error)))
        except Exception as error:  # Even a fault of ours must not cost the thousand files after this one.
            return _Pending(Row(name, number, error=f"{name}: Inktrace failed on page {number} ({error!r})"))
        path = str(leaf.file.path.absolute()) if leaf.file.path else None
        entry = history.entry(gallery, revision, result, leaf.document, number, path, whole=True)
        return _Pending(Row(name, number, entry[0]), entry)

    results = (
        _Pending(Row(result.file.name, None, error=result.error)) if isinstance(result, Unread) else result
        for result in each_page(work, files, progress)
    )
    for spell in _spells(results):
        yield from _settle(gallery, spell)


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
            yield Row(pending.row.file, pending.row.page, fetched[pending.known], reused=True)
        else:
            error = f"{pending.row.file}: its answer was erased while the batch ran; run it again"
            yield Row(pending.row.file, pending.row.page, error=error)
