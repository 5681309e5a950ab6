"""Pages with their publishers' lines, for training and testing the page reader."""

from dataclasses import dataclass, field

import pyarrow.parquet as pq

from engine.arrays import Grey
from engine.data.catalogue import locate
from engine.ink.markup import MarkedLine, marked_lines
from engine.ink.read import decode

MARKED_SETS = ("manuscripts-pages", "wills-pages", "copiste-pages")
UNLABELLED = "unlabelled"

# `unlabelled` marks no page as unseen, so the first few of each kind train the reader, and the rest test it.
TRAINING_PAGES = {"typescript": 6, "register": 6}


@dataclass(frozen=True)
class MarkedPage:
    """`kind` is the name of a set without its suffix, or "typescript" or "register"."""

    id: str
    kind: str
    unseen: bool
    image: bytes = field(repr=False)
    alto: bytes = field(repr=False)

    def read(self) -> tuple[Grey, list[MarkedLine]]:
        grey = decode(self.image)
        return grey, marked_lines(self.alto, *grey.shape[::-1])


def marked_pages() -> list[MarkedPage]:
    pages = [
        MarkedPage(kind=name.removesuffix("-pages"), **row)
        for name in MARKED_SETS
        for row in pq.ParquetFile(locate(name)).read(["id", "unseen", "image", "alto"]).to_pylist()
    ]
    rows = pq.ParquetFile(locate(UNLABELLED)).read().to_pylist()
    for kind, training in TRAINING_PAGES.items():
        own = [row for row in rows if row["kind"] == kind]
        pages += [MarkedPage(unseen=place >= training, **row) for place, row in enumerate(own)]
    return pages
