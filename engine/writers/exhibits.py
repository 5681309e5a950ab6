"""What is put in evidence: the pages of a case as they were examined."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Array, Ink
from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.read import Document, Source
from engine.ink.writing import Writing
from engine.parallel import in_parallel
from engine.progress import Progress, silent
from engine.scoring.model import Model
from engine.writers.evidence import closest
from engine.writers.pages import BlankPageError, Leaf, Unread, each_page, find_page

PICTURE_WIDTH = 1300
"""About 190 dpi across a report's page: enough to read the words."""

PAIRS = 6

USED, LEFT_OUT = (0, 114, 178), (213, 94, 0)


@dataclass(frozen=True, eq=False)
class Exhibit:
    """One page. It is far smaller than its `Writing`, so that a case may hold hundreds."""

    name: str
    """The file's label: reports travel."""
    digest: str
    page: int
    picture: bytes = b""
    """A JPEG with the words boxed, and those left out struck through. Empty for a page with no writing."""
    inks: tuple[Ink, ...] = ()
    """Of the words that were used."""
    left_out: int = 0
    cropped: bool = False
    problem: str = ""
    """Why the page could not be read, if it is not merely blank."""


@dataclass(frozen=True, eq=False)
class Side:
    """One side of a comparison. `vectors` has an embedding for each of the exhibits' inks."""

    exhibits: Sequence[Exhibit]
    vectors: Array


def exhibit(
    document: Document, page: int, found: Writing, left_out: Sequence[int] = (), cropped: bool = False
) -> Exhibit:
    """`left_out` holds indices into `found.words`."""
    inks = tuple(word.ink for word in found.keeping(set(range(len(found.words))) - set(left_out)).words)
    return Exhibit(
        document.label, document.digest, page, _boxed(found, left_out), inks, len(left_out), cropped
    )


def examine(sources: Source | Iterable[Source], progress: Progress = silent) -> list[Exhibit]:
    """Every page of these files or folders. A blank one is kept, so that a report can list it."""
    blanks = []

    def work(leaf: Leaf) -> Exhibit:
        try:
            return exhibit(leaf.document, leaf.number, find_page(leaf.document, leaf.number).writing)
        except BlankPageError as error:
            blanks.append(error)
            return Exhibit(leaf.document.label, leaf.document.digest, leaf.number)

    exhibits = []
    for result in each_page(work, list_files(sources), progress):
        if isinstance(result, Unread):
            raise InktraceError(result.error)
        exhibits.append(result)
    if blanks and len(blanks) == len(exhibits):
        raise blanks[0]
    return exhibits


def inks_of(exhibits: Iterable[Exhibit]) -> list[Ink]:
    return [ink for one in exhibits for ink in one.inks]


def side_of(model: Model, exhibits: Sequence[Exhibit]) -> Side:
    """Each page is embedded on its own, as in enrolment."""
    pages = [page.inks for page in exhibits if page.inks]
    return Side(exhibits, np.concatenate(list(in_parallel(model.embed, pages))))


def word_pairs(known: Side, questioned: Side) -> list[tuple[Ink, Ink]]:
    """The fullest questioned words, each after the most like of the known words that are left."""
    known_inks, asked = inks_of(known.exhibits), inks_of(questioned.exhibits)
    pairs: dict[int, int] = {}
    for index in fullest(asked, min(PAIRS, len(known_inks))):
        nearest = closest(questioned.vectors[[index]], known.vectors, PAIRS).tolist()
        pairs[next(near for near in nearest if near not in pairs)] = index
    return [(known_inks[near], asked[index]) for near, index in pairs.items()]


def fullest(inks: Sequence[Ink], count: int) -> list[int]:
    """The words with most ink. They show a hand best, and choosing them favours no result."""
    return sorted(sorted(range(len(inks)), key=lambda index: -int(inks[index].sum()))[:count])


def _boxed(found: Writing, left_out: Sequence[int]) -> bytes:
    corners = np.array([word.box for word in found.words]).reshape(-1, 2, 2).cumsum(axis=1)
    margin = 8 + found.image.shape[1] // 60
    origin, end = np.maximum(corners[:, 0].min(axis=0) - margin, 0), corners[:, 1].max(axis=0) + margin
    written = found.image[origin[1] : end[1], origin[0] : end[0]]
    zoom = min(PICTURE_WIDTH / max(written.shape), 2)
    size = [max(1, round(side * zoom)) for side in written.shape[::-1]]
    picture = cv2.cvtColor(cv2.resize(written, size, interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2BGR)
    for index, (first, last) in enumerate(((corners - origin) * zoom).astype(int).tolist()):
        colour = (LEFT_OUT if index in left_out else USED)[::-1]
        cv2.rectangle(picture, first, last, colour, 2)
        if index in left_out:
            cv2.line(picture, first, last, colour, 2, cv2.LINE_AA)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
