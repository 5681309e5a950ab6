"""What the benchmarks run on: IAM's unseen writers where they are at hand, and otherwise synthetic hands."""

import random
from dataclasses import replace
from functools import cached_property
from itertools import cycle

import numpy as np

from engine.data.catalogue import available, read_samples
from engine.data.samples import Sample
from engine.data.synthetic import HANDS, WORDS, draw_word, hand_name
from engine.errors import InktraceError
from engine.evaluation.joining import GAP, PITCH, WIDEST_WORD, joined
from engine.ink.read import decode, load
from engine.ink.writing import find_writing
from engine.parallel import in_parallel
from engine.store import Workspace
from engine.writers.gallery import Gallery
from tests.bench.timing import command

DATA = "iam-words"
WRITERS, KNOWN_WORDS, ASKED_WORDS = 50, 2400, 3000
# Height and width at 300 dpi, and a margin of 15 mm.
A4, MARGIN = (3508, 2480), 180


class Inputs:
    """`known` words are enrolled, and `asked` ones are not. Both are in a seeded random order."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "home"
        if DATA in available():
            samples = [sample for sample in read_samples(DATA) if sample.unseen]
            self.about = "The words are by IAM writers whom the model never saw."
        else:
            samples = list(in_parallel(_drawn, range(2 * max(KNOWN_WORDS, ASKED_WORDS))))
            self.about = "The words are synthetic hands, and longer than real words: IAM was not at hand."
        random.Random(0).shuffle(samples)
        usable = [sample for sample in samples if _has_ink(sample)]
        self.known = [sample for sample in usable if sample.split == "train"][:KNOWN_WORDS]
        self.asked = [sample for sample in usable if sample.split == "test"][:ASKED_WORDS]

    @cached_property
    def enrolment(self):
        """What it cost to enrol the known words into `home`."""
        return command(self.home, "enrol", self.write("known", self.known))

    @cached_property
    def gallery(self):
        assert self.enrolment
        return Gallery.open(workspace=Workspace(self.home))

    def write(self, name, samples):
        """A folder of the samples' files, with a subfolder for each writer."""
        for sample in samples:
            path = self.folder / name / sample.writer / f"{sample.id}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(sample.image)
        return self.folder / name

    def rounds(self, count, size):
        """No word comes twice, so that no cache can answer for it."""
        return [self.asked[number * size :][:size] for number in range(count)]

    def page(self, number):
        """An A4 page filled with one writer's words. Each number gives another writer's."""
        writer = self.asked[number].writer
        placed, line, left = [], 0, 0
        for word in cycle(word for word in self.asked[number:] if word.writer == writer):
            width = min(decode(word.image).shape[1], WIDEST_WORD) + GAP
            if left + width > A4[1] - 2 * MARGIN:
                line, left = line + 1, 0
            if PITCH * (line + 1) > A4[0] - 2 * MARGIN:
                break
            placed.append(replace(word, id=f"{line:02}-{left:04}"))
            left += width
        writing = np.pad(joined(placed), [(MARGIN, A4[0]), (MARGIN, A4[1])], constant_values=255)
        return writing[: A4[0], : A4[1]].copy()


def _drawn(number):
    """There are fewer fonts than writers, so that some writers share one."""
    seed, writer = divmod(number, WRITERS)
    text, split = WORDS[seed % len(WORDS)], ("train", "test")[seed % 2]
    image = load(draw_word(writer % HANDS, text, number)).data
    return Sample(str(number), f"{hand_name(writer % HANDS)}{writer // HANDS}", "", text, split, True, image)


def _has_ink(sample):
    try:
        find_writing(decode(sample.image))
    except InktraceError:
        return False
    return True
