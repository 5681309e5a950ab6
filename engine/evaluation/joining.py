"""Lines and pages made from IAM's cut words, and pages cut in two, so that they go through the reader."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import cv2
import numpy as np

from engine.arrays import Grey
from engine.data.samples import Sample
from engine.ink.read import decode

# In pixels at IAM's 300 dpi: about the space between its words, and the distance between its lines.
GAP, PITCH = 45, 180
WIDEST_WORD = 1000
"""A wider crop is a whole line that IAM's segmentation missed, and is repeated under each word's id."""


def by_line(words: Iterable[Sample]) -> list[list[Sample]]:
    """An IAM word's id is its line's, and then its place in the line."""
    return _gathered(words, lambda word: word.id.rpartition("-")[0])


def by_page(words: Iterable[Sample]) -> list[list[Sample]]:
    return _gathered(words, lambda word: word.page)


def joined(words: Sequence[Sample]) -> Grey:
    """The words on white, on their own lines. Each keeps the grey patch of paper that it was cut with."""
    placed = []
    for number, line in enumerate(by_line(words)):
        left = GAP
        for crop in (decode(word.image) for word in line):
            if 1 < crop.shape[1] <= WIDEST_WORD:
                darkness = np.maximum(np.median(crop) - 20 - crop, 0).sum(axis=1) + 1e-9
                middle = np.average(np.arange(len(crop)), weights=darkness)
                placed.append((round(PITCH * number - middle), left, crop))
                left += crop.shape[1] + GAP
    highest = min((top for top, _, _ in placed), default=0) - GAP
    ends = [(top - highest + len(crop), left + crop.shape[1]) for top, left, crop in placed]
    page = np.full(np.max([(0, 0), *ends], axis=0) + GAP, 255, np.uint8)
    for top, left, crop in placed:
        patch = page[top - highest :, left:][: len(crop), : crop.shape[1]]
        np.minimum(patch, crop, out=patch)
    return page


def halves(page: Grey) -> tuple[Grey, Grey]:
    """The top and the bottom, parted at the emptiest row near the middle of the ink."""
    rows = (page < 160).sum(axis=1)
    first, last = np.searchsorted(rows.cumsum(), np.multiply([0.35, 0.65], rows.sum()))
    cut = first + rows[first : last + 1].argmin()
    return page[:cut], page[cut:]


def at_72_dpi(page: Grey) -> Grey:
    """From 300 dpi."""
    return np.asarray(
        cv2.resize(page, None, fx=72 / 300, fy=72 / 300, interpolation=cv2.INTER_AREA), np.uint8
    )


def _gathered(words: Iterable[Sample], key: Callable[[Sample], str]) -> list[list[Sample]]:
    groups = defaultdict(list)
    for word in sorted(words, key=lambda word: word.id):
        groups[key(word)].append(word)
    return list(groups.values())
