"""The pages of documents, and the writing found on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from engine.arrays import Array
from engine.errors import InktraceError
from engine.ink.files import File
from engine.ink.read import PIXELS_IN_HAND, Document, UnreadableError, page_count, read_page
from engine.ink.writing import Writing, find_writing
from engine.parallel import bunches, in_parallel, one_blas_thread
from engine.progress import Progress, silent
from engine.writers.model import Model

if TYPE_CHECKING:  # Studies read pages on hosts that have no DuckDB.
    from engine.store.cache import Cache

# Bytes. A smaller file is a word or two, and answering it again is no slower than the disk.
_WORTH_CACHING = 30_000
# About a page's worth, so that no core is left with several pages while the others idle.
_BUNCH_BYTES = 150_000


@dataclass(frozen=True, eq=False)
class Page:
    """`number` counts from 1. `marked` says that the user cropped the page or left words out."""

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
    """A file that could not be opened, and a message that names it and the cause."""

    file: File
    error: str


class BlankPageError(UnreadableError):
    """The page could be read, and has no writing."""


def find_page(document: Document, number: int) -> Page:
    """Read one page and find its writing. An error names the file, and the page if there are several."""
    grey = read_page(document, number)
    try:
        with PIXELS_IN_HAND.taking(grey.size):
            return Page(document, number, find_writing(grey))
    except InktraceError as error:
        name = f"{document.name}, page {number}" if page_count(document) > 1 else document.name
        raise BlankPageError(f"{name}: {error}") from error


def embed_pages(model: Model, document: Document, cache: "Cache") -> dict[int, tuple[Writing, Array]]:
    """The writing on each page that has any, with its vectors (words, D), by page number."""

    def compute(number: int) -> tuple[Writing, Array]:
        writing = find_page(document, number).writing
        with one_blas_thread():
            return writing, model.glance([word.ink for word in writing.words])

    def work(number: int) -> tuple[Writing, Array] | BlankPageError:
        try:
            if len(document.data) < _WORTH_CACHING:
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
