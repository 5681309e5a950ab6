"""Writers with two separate lots of words, one to enrol and one to ask about, and draws from them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, Ink
from engine.parallel import in_parallel
from engine.training.corpus import Role, cut_words, samples_for
from engine.writers.features import spaced

# Words of one side of one writer. Evidence has stopped growing well before this.
MOST_WORDS = 80


@dataclass(frozen=True, eq=False)
class Lot:
    """Some words' features (views, words, channels), each word read in several ways, and their `amounts`."""

    views: Array
    amounts: Array


@dataclass(frozen=True, eq=False)
class Specimen:
    """`apart` says that the two lots share no page, and so no pen or sitting."""

    data: str
    writer: str
    lots: tuple[Lot, Lot]
    apart: bool


def read_specimens(
    read_lot: Callable[[Sequence[Ink]], Lot], role: Role, name: str, most: int = MOST_WORDS
) -> list[Specimen]:
    """The writers of one data set who have at least two words, with at most `most` in each lot."""
    samples = samples_for(role, name)
    pages: dict[str, dict[str, list[Ink]]] = defaultdict(lambda: defaultdict(list))
    for sample, words in zip(samples, cut_words(samples), strict=True):
        if words:
            pages[sample.writer][sample.page] += words

    def read(writer: str) -> Specimen | None:
        parts = list(pages[writer].values())
        apart = len(parts) > 1
        if not apart:
            parts = [parts[0][: len(parts[0]) // 2], parts[0][len(parts[0]) // 2 :]]
        first, second = ([word for part in parts[side::2] for word in part] for side in (0, 1))
        if not first:
            return None
        return Specimen(name, writer, (read_lot(spaced(first, most)), read_lot(spaced(second, most))), apart)

    return [specimen for specimen in in_parallel(read, list(pages)) if specimen]


def draw(vectors: Array, count: int, random: np.random.Generator) -> Array:
    """A run of neighbouring words, as a line is: all of them if there are no more."""
    start = random.integers(max(1, len(vectors) - count + 1))
    return vectors[start : start + count]
