"""Simulated cases, to calibrate on. Rivals come from one data set, or the scanner would tell them apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.scoring.embeddings import Projection, Template, template
from engine.scoring.sittings import Sitting

# The words on a side, the writers in a gallery, and the probes that a gallery gets.
WORDS = (1, 1, 3, 6, 15, 1000, 1000, 1000)
GALLERY_SIZES, PROBES = (1, 2, 4, 8, 16, 32, 128), 48
# The capture of the templates and of the probes: 0 is as scanned. The last case has all on one machine.
CAPTURES = ((0, 0), (0, 0), (0, 0), (0, 0), (0, 0), (0, 1), (1, 0), (1, 1))


@dataclass(frozen=True, eq=False)
class Trial:
    """`truths` (probes,) has the place of each probe's writer among the `templates`, or -1."""

    templates: list[Array]
    probes: list[Template]
    truths: Array


def trials(
    projection: Projection, sittings: Sequence[Sitting], count: int, random: np.random.Generator
) -> Iterator[Trial]:
    """A probe is never from a page that is enrolled. About half are by strangers."""
    pages, machines = defaultdict(list), {one.writer: one.machine for one in sittings}
    for one in sittings:
        pages[one.writer].append(list(map(projection, one.features, one.amounts)))
    everyone = [writer for writer in pages if len(pages[writer]) > 1]
    for _ in range(count if len(everyone) > 1 else 0):
        known, asked = CAPTURES[random.integers(len(CAPTURES))]
        writers = [everyone[place] for place in random.permutation(len(everyone))]
        if known and asked:
            alike = [writer for writer in writers if machines[writer] == machines[writers[0]]]
            writers = alike if len(alike) > 1 else writers
        size = min(random.choice(GALLERY_SIZES), len(writers) - max(1, len(writers) // 5))
        own = [[pages[w][place] for place in random.permutation(len(pages[w]))] for w in writers]
        usual = random.choice(WORDS)
        counts = np.where(random.random(size) < 0.8, usual, random.choice(WORDS, size))
        whose = np.append(
            random.integers(size, size=PROBES // 2), random.integers(size, len(own), PROBES // 2)
        )
        yield Trial(
            [_run(own[place][0][known], words, random) for place, words in enumerate(counts)],
            [template(_run(own[place][-1][asked], random.choice(WORDS), random)) for place in whose],
            np.where(whose < size, whose, -1),
        )


def _run(embeddings: Array, count: int, random: np.random.Generator) -> Array:
    """Neighbouring words, as on a line: all of them if there are no more."""
    start = random.integers(max(1, len(embeddings) - count + 1))
    return embeddings[start : start + count]
