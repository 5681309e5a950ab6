"""Sort unlabelled pages by hand, without being told how many hands there are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Array, Grey
from engine.errors import InktraceError
from engine.ink.canvas import rescale
from engine.ink.clean import on_paper
from engine.ink.files import File
from engine.ink.writing import Writing
from engine.parallel import in_parallel
from engine.progress import Progress, silent
from engine.scoring.embeddings import Template, template
from engine.scoring.model import Model
from engine.writers.enrolment import Enrolment
from engine.writers.exhibits import fullest
from engine.writers.gallery import Gallery
from engine.writers.linkage import cut_tree, even_odds, hand_distances, hand_tree
from engine.writers.pages import Leaf, Page, Unread, each_page, find_page

MAX_PAGES = 5000
"""Every pair is compared, so time and memory grow with the square of this."""

THUMBNAIL = 72, 360
COLUMNS = ("file", "page", "group", "words", "error")


@dataclass(frozen=True, eq=False)
class Item:
    """A page that was grouped."""

    file: File
    page: int
    words: int
    thumbnail: Grey


@dataclass(frozen=True)
class Skipped:
    """A page with no writing, or a file that can't be read, in which case `page` is None."""

    file: File
    page: int | None
    error: str


@dataclass(frozen=True, eq=False)
class Grouping:
    items: tuple[Item, ...]
    skipped: tuple[Skipped, ...]
    distances: Array
    """(items, items)"""
    cut: float
    """The distance, on average between two groups' pages, beyond which they are two hands."""

    @cached_property
    def tree(self) -> Array:
        return hand_tree(self.distances)

    def groups(self, cut: float | None = None) -> list[int]:
        """Each item's group."""
        return cut_tree(self.tree, self.cut if cut is None else cut) if self.items else []

    def rows(self, cut: float | None = None) -> list[tuple[object, ...]]:
        """A row of `COLUMNS` for each item, and then for all that was left out. No path is absolute."""
        numbered = zip(self.items, self.groups(cut), strict=True)
        return [
            *((item.file.label, item.page, group, item.words, None) for item, group in numbered),
            *((one.file.label, one.page, None, None, one.file.relabelled(one.error)) for one in self.skipped),
        ]


def group_files(model: Model, files: Sequence[File], progress: Progress = silent) -> Grouping:
    """Each page of each file is taken to be in one hand. One that can't be used is skipped, with a cause."""

    def work(leaf: Leaf) -> tuple[Item, Template] | Skipped:
        try:
            writing = find_page(leaf.document, leaf.number).writing
        except InktraceError as error:
            return Skipped(leaf.file, leaf.number, str(error))
        item = Item(leaf.file, leaf.number, len(writing.words), thumbnail(writing))
        whole = template(model.embed([word.ink for word in writing.words]))
        return item, replace(whole, words=whole.words[:0].copy())  # Only a gallery looks at single words.

    def watch(done: int, total: int) -> None:
        if total > MAX_PAGES:
            raise InktraceError(
                f"There are {total:,} pages or more, and at most {MAX_PAGES:,} can be grouped at once."
            )
        progress(done, total)

    watch(0, len(files))
    results = [
        Skipped(result.file, None, result.error) if isinstance(result, Unread) else result
        for result in each_page(work, files, watch)
    ]
    read = [result for result in results if isinstance(result, tuple)]
    skipped = tuple(result for result in results if isinstance(result, Skipped))
    distances = hand_distances(model, [whole for _, whole in read]) if read else np.zeros((0, 0))
    return Grouping(tuple(item for item, _ in read), skipped, distances, even_odds(distances))


def enrol_group(
    gallery: Gallery, writer: str, items: Sequence[Item], progress: Progress = silent
) -> Enrolment:
    """Enrol just these pages, and not the rest of their files."""

    def reread(item: Item) -> Page:
        page = find_page(item.file.read(), item.page)
        # Enrolment keeps the words alone, and a large group's pictures would fill the memory.
        return replace(page, writing=replace(page.writing, image=item.thumbnail))

    pages = []
    for page in in_parallel(reread, items):
        pages.append(page)
        progress(len(pages), len(items))
    return gallery.enrol_pages(writer, pages)


def hand_map(distances: Array) -> Array:
    """(pages, 2): places on a plane at which like hands lie together.

    Classical scaling (Torgerson 1952) is faithful for a few pages, but piles many hands on each other. From
    there t-SNE (van der Maaten and Hinton 2008) draws them apart, and keeps only who is near whom.
    """
    from scipy.linalg import eigh

    count = len(distances)
    squares = np.square(distances)
    centred = (squares.mean(axis=0) + squares.mean(axis=1, keepdims=True) - squares.mean() - squares) / 2
    sizes, axes = eigh(centred, subset_by_index=(count - 2, count - 1))
    places = (axes * np.sqrt(sizes.clip(0)))[:, ::-1]
    if count < 16:
        return np.asarray(places)
    from sklearn.manifold import TSNE

    start = (1e-4 * places / (places.std() + 1e-12)).astype(np.float32)
    spread = TSNE(
        metric="precomputed", init=start, perplexity=min(15, count / 4), max_iter=500, random_state=0
    )
    return np.asarray(spread.fit_transform(distances))


def thumbnail(writing: Writing) -> Grey:
    """A few words in a row. Unlike a whole page, they still show the hand when they are small."""
    height, width = THUMBNAIL
    inks = [writing.words[index].ink for index in fullest([word.ink for word in writing.words], 4)]
    zoom = min((height - 8) / max(len(ink) for ink in inks), (width - 16) / inks[0].shape[1])
    strip, left = np.zeros(THUMBNAIL, np.uint8), 8
    for word in (rescale(ink, zoom) for ink in inks):
        if left + word.shape[1] <= width:
            top = (height - len(word)) // 2
            strip[top : top + len(word), left : left + word.shape[1]] = word
            left += word.shape[1] + height // 4
    return on_paper(np.roll(strip, (width - left + 10) // 2, axis=1))
