"""Writers with two separate lots of words, one to enrol and one to ask about, and draws from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, Ink
from engine.parallel import in_parallel
from engine.training.corpus import Role, cut_words, samples_for
from engine.writers.features import Reader, photographed

# Words of one side of one writer. Evidence has stopped growing well before this.
MOST_WORDS = 80


@dataclass(frozen=True, eq=False)
class Lot:
    """Some words' features (words, channels) as scanned and as `photo`graphed, with their `amounts`."""

    clean: Array
    photo: Array
    amounts: Array


@dataclass(frozen=True, eq=False)
class Specimen:
    """`apart` says that the two lots share no page, and so no pen or sitting."""

    data: str
    writer: str
    lots: tuple[Lot, Lot]
    apart: bool


def read_specimens(reader: Reader, role: Role, name: str, most: int = MOST_WORDS) -> list[Specimen]:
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
        return Specimen(name, writer, (_lot(reader, first, most), _lot(reader, second, most)), apart)

    return [specimen for specimen in in_parallel(read, list(pages)) if specimen]


def draw(vectors: Array, count: int, random: np.random.Generator) -> Array:
    """A run of neighbouring words, as a line is: all of them if there are no more."""
    start = random.integers(max(1, len(vectors) - count + 1))
    return vectors[start : start + count]


def _lot(reader: Reader, words: Sequence[Ink], most: int) -> Lot:
    kept = [words[place] for place in np.linspace(0, len(words) - 1, min(most, len(words))).astype(int)]
    features, amounts = reader.features([*kept, *photographed(kept)])
    return Lot(features[: len(kept)], features[len(kept) :], amounts[: len(kept)])
