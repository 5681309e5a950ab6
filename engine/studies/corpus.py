"""One data set's closed-set split, prepared once in each form that a method asks for."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Literal

import joblib
import numpy as np
import torch

from engine.arrays import Grey, Ink
from engine.data.samples import Sample
from engine.data.splits import closed_set
from engine.errors import InktraceError
from engine.ink.clean import lift_ink
from engine.ink.degrade import photo_test
from engine.ink.fragments import Fragments, find_fragments
from engine.ink.read import decode
from engine.places import home
from engine.training.device import pick_device
from engine.training.gr_rnn import Frames, fit_word
from engine.training.presets import Preset
from engine.training.sheet import Sheet
from engine.training.two_stream import Labelled

Part = Literal["fit", "validation", "test", "photo"]
"""`photo` is the test words, degraded as if photographed."""


# Enough work to repay starting a process.
WORDS_PER_JOB = 400
CACHE_BYTES = "2G"


class Corpus:
    def __init__(self, samples: Sequence[Sample], preset: Preset) -> None:
        self.split = closed_set(samples, preset.writers)
        self.most_fragments = preset.fragments
        self.labelled = cache(self._labelled)

    @cached_property
    def digest(self) -> str:
        """Changes with any word, label or split."""
        digest = hashlib.sha256()
        for sample in (*self.split.fit, *self.split.validation, *self.split.test):
            digest.update(ascii(sample).encode() + sample.image)
        return digest.hexdigest()

    def samples(self, part: Part) -> list[Sample]:
        return {"fit": self.split.fit, "validation": self.split.validation}.get(part, self.split.test)

    def labels(self, part: Part) -> torch.Tensor:
        return torch.tensor(self.split.labels(self.samples(part)), device=pick_device())

    def inks(self, part: Part) -> list[Ink]:
        return self._prepared(ink_or_blank, part)

    def fragments(self, part: Part) -> list[Fragments]:
        return self._prepared(partial(fragments_of, most=self.most_fragments), part)

    def frames(self, part: Part) -> Frames:
        return Frames(self._prepared(fit_word, part), pick_device())

    def _labelled(self, part: Part) -> Labelled:
        return Labelled(Sheet(self.fragments(part), pick_device()), self.labels(part))

    def _prepared[Prepared](self, prepare: Callable[[Grey], Prepared], part: Part) -> list[Prepared]:
        memory = joblib.Memory(home() / "studies" / "cache", verbose=0)
        images = [sample.image for sample in self.samples(part)]
        words: list[Prepared] = memory.cache(prepare_all, ignore=["images"])(
            prepare, images, self.digest, part
        )
        memory.reduce_size(bytes_limit=CACHE_BYTES)
        return words


def ink_or_blank(grey: Grey) -> Ink:
    """A blank word stays in the test, where every method can only guess at it."""
    try:
        return lift_ink(grey)
    except InktraceError:
        return np.zeros((1, 1), np.uint8)


def fragments_of(grey: Grey, most: int) -> Fragments:
    return find_fragments(ink_or_blank(grey), most)


def prepare_one[Prepared](
    prepare: Callable[[Grey], Prepared], image: bytes, photo_seed: int | None
) -> Prepared:
    grey = decode(image)
    return prepare(grey if photo_seed is None else photo_test(grey, photo_seed))


def prepare_all[Prepared](
    prepare: Callable[[Grey], Prepared], images: list[bytes], digest: str, part: Part
) -> list[Prepared]:
    """`digest` and `part` stand for the images in the cache's key."""
    jobs = min(joblib.cpu_count(), 1 + len(images) // WORDS_PER_JOB)
    words: list[Prepared] = joblib.Parallel(jobs, batch_size=WORDS_PER_JOB // 4)(
        joblib.delayed(prepare_one)(prepare, image, row if part == "photo" else None)
        for row, image in enumerate(images)
    )
    return words
