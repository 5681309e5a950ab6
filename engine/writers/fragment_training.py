"""Carries out a run: trains the paper's network on a gallery's or a data set's words."""

import math
from collections.abc import Sequence
from dataclasses import replace

import joblib
import torch

from engine.arrays import Ink
from engine.data.catalogue import read_samples
from engine.data.splits import hold_out
from engine.errors import InktraceError
from engine.ink.fragments import find_fragments
from engine.progress import Progress
from engine.training.corpus import cut_words
from engine.training.device import pick_device
from engine.training.presets import Preset
from engine.training.runs import Order, Run
from engine.training.sheet import Sheet
from engine.training.two_stream import Labelled, train_two_stream

# A gallery of a few words would otherwise finish before batch norm's statistics had settled.
LEAST_STEPS = 25


def carry_out(run: Run, progress: Progress) -> None:
    """Trains to the end, from the run's last finished epoch. The caller has claimed the run."""
    order = run.order
    inks, owners = labelled_words(order)
    writers = sorted(set(owners))
    fit, validation = hold_out(owners)
    if len(writers) < 2 or not validation:
        raise InktraceError(f"{order.source} needs at least two writers, with several words each.")

    seen, digest = run.folder / "words", joblib.hash(([ink.tobytes() for ink in inks], "\0".join(owners)))
    if run.history.exists() and seen.read_text() != digest:
        raise InktraceError(f"{order.source} has changed since this run began. Start a new run.")
    seen.write_text(digest)

    preset, device = stretched(order.settings(), len(fit)), pick_device()
    number = {writer: index for index, writer in enumerate(writers)}

    def labelled(chosen: Sequence[int]) -> Labelled:
        sheet = Sheet([find_fragments(inks[index], preset.fragments) for index in chosen], device)
        return Labelled(sheet, torch.tensor([number[owners[index]] for index in chosen], device=device))

    train_two_stream(
        order.variant, writers, labelled(fit), labelled(validation), preset, run.weights, progress
    )


def labelled_words(order: Order) -> tuple[list[Ink], list[str]]:
    """The words to learn from, and the writer of each. A data set's test words are left alone."""
    if order.kind == "gallery":
        from engine.writers.gallery import Gallery

        gallery = Gallery(order.source)
        pairs = [
            (ink, writer.name) for writer in gallery.writers() for ink in gallery.words(writer.name).inks
        ]
    else:
        samples = [sample for sample in read_samples(order.source) if sample.split == "train"]
        cut = zip(samples, cut_words(samples), strict=True)
        pairs = [(ink, sample.writer) for sample, words in cut for ink in words]
    return [ink for ink, _ in pairs], [writer for _, writer in pairs]


def stretched(preset: Preset, words: int) -> Preset:
    regime = preset.two_stream
    if regime.draws is None:
        return preset
    draws = max(regime.draws, math.ceil(LEAST_STEPS * regime.batch / words))
    return replace(preset, two_stream=replace(regime, draws=draws))
