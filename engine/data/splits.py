"""The closed-set protocol: the same writers in training, validation and test, and no word in two of them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from engine.data.samples import Sample
from engine.errors import InktraceError

# The paper steers its learning rate by validation accuracy, and does not say where those words come from.
VALIDATE_ONE_IN = 20


@dataclass(frozen=True)
class ClosedSet:
    writers: list[str]
    fit: list[Sample]
    validation: list[Sample]
    test: list[Sample]

    def labels(self, samples: Sequence[Sample]) -> list[int]:
        number = {writer: index for index, writer in enumerate(self.writers)}
        return [number[sample.writer] for sample in samples]


def hold_out(writers: Sequence[str]) -> tuple[list[int], list[int]]:
    """Given each word's writer, the indices to fit and to validate on. A writer's only word is fitted."""
    by_writer = defaultdict(list)
    for index, writer in enumerate(writers):
        by_writer[writer].append(index)
    held = set()
    for writer, indices in by_writer.items():
        count = min(len(indices) - 1, max(1, len(indices) // VALIDATE_ONE_IN))
        held.update(random.Random(writer).sample(indices, count))
    return [index for index in range(len(writers)) if index not in held], sorted(held)


def closed_set(samples: Sequence[Sample], most_writers: int | None = None) -> ClosedSet:
    """Splits a data set. Validation words come out of its training words.

    Publishers repeat a few pictures under several ids. Each is trained on once, and never if it is tested.
    """
    test = [sample for sample in samples if sample.split == "test"]
    tested = {sample.image for sample in test}
    distinct = {s.image: s for s in samples if s.split == "train" and s.image not in tested}
    writers = sorted({sample.writer for sample in distinct.values()} & {sample.writer for sample in test})
    if len(writers) < 2:
        raise InktraceError("A study needs at least two writers who have both training and test words.")
    if most_writers and most_writers < len(writers):
        writers = sorted(random.Random(0).sample(writers, most_writers))
    kept = set(writers)
    train = [sample for sample in distinct.values() if sample.writer in kept]
    fit, validation = hold_out([sample.writer for sample in train])
    return ClosedSet(
        writers,
        fit=[train[index] for index in fit],
        validation=[train[index] for index in validation],
        test=[sample for sample in test if sample.writer in kept],
    )
