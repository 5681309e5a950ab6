"""What the scorer is fitted on: pages of known writers, each as scanned and under another capture."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, Ink, spaced
from engine.ink.captures import recaptured
from engine.parallel import in_parallel
from engine.scoring.features import FEW, Extractor
from engine.training.corpus import Cut, remembered

MOST_PAGES = 4


@dataclass(frozen=True, eq=False)
class Sitting:
    """A page's `features` (2, words, channels) and `amounts` (2, words): as scanned, and on a `machine`.

    A writer's only page stands for two sittings, by its halves, which are then not `apart`.
    """

    writer: str
    apart: bool
    machine: int
    features: Array
    amounts: Array


def read_sittings(
    extractor: Extractor, cuts: Sequence[Cut], writers: int, words: int, sharing: int
) -> list[Sitting]:
    """At most so many writers, and words a page. `sharing` writers have one machine; with 0, each page."""
    found: dict[str, dict[str, list[Ink]]] = defaultdict(lambda: defaultdict(list))
    for cut in cuts:
        if cut.words:
            found[cut.writer][cut.page] += cut.words
    # As the product embeds them. Only the weights depend on that, and their writers share machines.
    few = sharing > 0 and 2 * sum(len(cut.words) <= FEW for cut in cuts) > len(cuts)
    ranked, chosen = sorted(found, key=lambda writer: len(found[writer]) < 2)[:writers], []
    for place, writer in enumerate(ranked):
        first, *others = found[writer].values()
        parts = [first, *others] if others else [first[: len(first) // 2], first[len(first) // 2 :]]
        for number, part in enumerate(filter(None, parts[:MOST_PAGES])):
            machine = ranked[place - place % sharing] if sharing else f"{writer}/{number}"
            chosen.append((writer, bool(others), zlib.crc32(machine.encode()), spaced(part, words)))

    def read(page: tuple[str, bool, int, list[Ink]]) -> Sitting:
        writer, apart, machine, inks = page
        scanned = extractor.features(inks, augmented=few)
        features, amounts = zip(
            scanned, extractor.features([recaptured(ink, machine) for ink in inks]), strict=True
        )
        return Sitting(writer, apart, machine, np.array(features, np.float16), np.array(amounts))

    key = [(*about, [int(ink.sum()) for ink in inks]) for *about, inks in chosen]
    return remembered((extractor.hash, key), lambda: list(in_parallel(read, chosen)))
