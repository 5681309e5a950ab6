"""The pages of documents, and the writing found on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath
from typing import TYPE_CHECKING

from engine.arrays import Array, Grey
from engine.errors import InktraceError
from engine.ink.files import File
from engine.ink.markup import MarkedLine, marked_lines
from engine.ink.read import PIXELS_IN_HAND, Document, UnreadableError, naming, page_count, read_page
from engine.ink.reading import Reading, read_lines
from engine.ink.writing import Writing, see, writing_of
from engine.parallel import bunches, in_parallel, one_blas_thread
from engine.progress import Progress, silent
from engine.scoring.model import Model

if TYPE_CHECKING:  # Studies read pages on hosts that have no DuckDB.
    from engine.store.cache import Cache

# Bytes. A smaller file is a word or two, and answering it again is no slower than the disk.
_WORTH_CACHING = 30_000
# About a page's worth, so that no core is left with several pages while the others idle.
_BUNCH_BYTES = 150_000


@dataclass(frozen=True, eq=False)
class Page:
    """`number` counts from 1. `marked` says that the user chose its words: on screen, or by an XML file."""

    document: Document
    number: int
    writing: Writing
    marked: bool = False


@dataclass(frozen=True)
class Leaf:
    """Page `number` of a file's `count`, not yet decoded."""

    file: File
    document: Document
    number: int
    count: int


@dataclass(frozen=True)
class Unread:
    """A file that could not be opened, or one `page` of it, and a message that names it and the cause."""

    file: File
    error: str
    page: int | None = None


class BlankPageError(UnreadableError):
    """The page could be read, and has no handwriting."""


def find_page(document: Document, number: int) -> Page:
    """Read one page and find its writing. An error names the file, and the page if there are several."""
    seen = see_page(document, number)
    with refusing(document, number):
        writing = seen if isinstance(seen, Writing) else writing_of(seen)
    return Page(document, number, writing, marked=isinstance(seen, Reading) and seen.given)


def see_page(document: Document, number: int) -> Writing | Reading:
    """A cut word as it is, and any other page's lines."""
    grey = read_page(document, number)
    given = given_lines(document, number, grey)
    with refusing(document, number), PIXELS_IN_HAND.taking(grey.size):
        return read_lines(grey, given) if given else see(grey)


def page_reading(document: Document, number: int, grey: Grey) -> Reading:
    """The lines of a page, which `grey` shows."""
    given = given_lines(document, number, grey)
    with refusing(document, number), PIXELS_IN_HAND.taking(grey.size):
        return read_lines(grey, given)


def given_lines(document: Document, number: int, grey: Grey) -> list[MarkedLine]:
    """Those of the ALTO or PAGE file that came with the document, if one did."""
    if not document.sidecar:
        return []
    with naming(f"{document.name}: {PurePath(document.sidecar.name).name} beside it can't be used"):
        return marked_lines(document.sidecar.data, grey.shape[1], len(grey), number, page_count(document))


@contextmanager
def refusing(document: Document, number: int) -> Iterator[None]:
    """Name the page in which no handwriting is found."""
    try:
        yield
    except InktraceError as error:
        name = f"{document.name}, page {number}" if page_count(document) > 1 else document.name
        raise BlankPageError(f"{name}: {error}") from error


def embed_pages(model: Model, document: Document, cache: "Cache") -> dict[int, tuple[Writing, Array]]:
    """The writing on each page that has any, with its vectors (words, D), by page number."""

    def compute(number: int) -> tuple[Writing, Array]:
        writing = find_page(document, number).writing
        with one_blas_thread():
            return writing, model.embed([word.ink for word in writing.words], quick=True)

    def work(number: int) -> tuple[Writing, Array] | BlankPageError:
        try:
            if len(document.data) < _WORTH_CACHING or document.sidecar:
                return compute(number)
            return cache.fetch(("page", document.digest, number, model.hash), lambda: compute(number))
        except BlankPageError as error:
            return error

    results = list(in_parallel(work, range(1, page_count(document) + 1)))
    if isinstance(results[0], BlankPageError) and not any(isinstance(result, tuple) for result in results):
        raise results[0]
    return {number: result for number, result in enumerate(results, 1) if isinstance(result, tuple)}


def each_page[Result](
    work: Callable[[Leaf], Result], files: Sequence[File], progress: Progress = silent
) -> Iterator[Result | Unread]:
    """Work on every page of every file, on every core, with only a few files in memory. Results keep order.

    Progress counts pages, so its total grows when a file turns out to have several.
    """
    return each_bunch(lambda leaves: map(work, leaves), files, progress, most=1)


def each_bunch[Result](
    work: Callable[[list[Leaf]], Iterable[Result]], files: Sequence[File], progress: Progress, most: int
) -> Iterator[Result | Unread]:
    """Likewise, but the pages of small files come up to `most` at a time. `work` gives a result for each."""
    total = len(files)

    def leaves() -> Iterator[Leaf | Unread]:
        nonlocal total
        for file in files:
            try:
                document = file.read()
                count = page_count(document)
            except InktraceError as error:
                yield Unread(file, str(error))
            else:
                total += count - 1
                yield from (Leaf(file, document, number, count) for number in range(1, count + 1))

    def weight(leaf: Leaf | Unread) -> float:
        return max(1 / most, len(leaf.document.data) / _BUNCH_BYTES) if isinstance(leaf, Leaf) else 1

    def around_unread(bunch: list[Leaf | Unread]) -> list[Result | Unread]:
        results = iter(work([leaf for leaf in bunch if isinstance(leaf, Leaf)]))
        return [next(results) if isinstance(leaf, Leaf) else leaf for leaf in bunch]

    for done, result in enumerate(
        chain.from_iterable(in_parallel(around_unread, bunches(leaves(), weight))), 1
    ):
        yield result
        progress(done, total)
