"""Trains the paper's network on fragments (Kumar and Sundaram, section VI)."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from engine.nets.two_stream import TwoStream
from engine.nets.variants import KIND, OMNIGLOT_STREAM, VARIANTS
from engine.nets.weights import load_weights, read_metadata, save_weights
from engine.progress import Progress, silent
from engine.training.device import on_device
from engine.training.loop import Schedule, train
from engine.training.presets import Preset, Regime
from engine.training.sheet import Sheet

STREAM_KIND = "independent-stream"
SMOOTHING = 0.1  # section VII-C


@dataclass(frozen=True)
class Labelled:
    """Words on the device, and `labels` (words,): each one's writer, by number."""

    sheet: Sheet
    labels: Tensor


def smoothed_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Equations 4 and 5, averaged over the batch."""
    return cross_entropy(logits, labels, label_smoothing=SMOOTHING)


def word_probabilities(network: TwoStream, sheet: Sheet) -> Tensor:
    """(words, writers): equation 6."""
    return sheet.word_means(lambda fragments: network(fragments).float().softmax(dim=1))


def accuracies(scores: Tensor, labels: Tensor) -> dict[str, float]:
    """Top-1 and top-5 of `scores` (words, writers), as the training loop takes them."""
    places = ranks(scores, labels)
    return {"accuracy": (places == 1).float().mean().item(), "top5": (places <= 5).float().mean().item()}


def ranks(scores: Tensor, labels: Tensor) -> Tensor:
    """(words,): the true writer's place, from 1. A tie, or a score that is not a number, counts against."""
    return (~(scores < scores.gather(1, labels[:, None]))).sum(dim=1)


@dataclass(frozen=True)
class FragmentTask:
    network: TwoStream
    fit: Labelled
    validation: Labelled
    jitter: float

    def loss(self, batch: int) -> Tensor:
        sheet = self.fit.sheet
        chosen = sheet.draw(batch)
        logits = self.network(sheet.cut(chosen, self.jitter))
        return smoothed_loss(logits, self.fit.labels[sheet.word_of[chosen]])

    def validate(self) -> dict[str, float]:
        return accuracies(word_probabilities(self.network, self.validation.sheet), self.validation.labels)


def schedule_for(regime: Regime, words: int, samples: int, seed: int) -> Schedule:
    """The loop's schedule for a set of `words` that hold `samples` in all."""
    steps = math.ceil((words * regime.draws if regime.draws else samples) / regime.batch)
    return Schedule(
        regime.epochs, steps, regime.batch, regime.rate, regime.decay, regime.policy, regime.patience, seed
    )


def train_two_stream(
    variant: str,
    writers: Sequence[str],
    fit: Labelled,
    validation: Labelled,
    preset: Preset,
    weights: Path,
    progress: Progress = silent,
) -> None:
    """Trains a variant, or goes on with it, and writes `weights`. The checkpoint lies in the same folder."""
    torch.manual_seed(preset.seed)
    network = TwoStream(VARIANTS[variant], len(writers))
    for stream in network.streams[1:]:
        load_weights(OMNIGLOT_STREAM, stream, STREAM_KIND)
    task = FragmentTask(on_device(network, fit.labels.device), fit, validation, preset.jitter)
    schedule = schedule_for(preset.two_stream, len(fit.labels), len(fit.sheet.windows), preset.seed)
    train(task, schedule, weights.parent, progress)
    metadata = {"kind": KIND, "variant": variant, "writers": json.dumps(list(writers)), "preset": preset.name}
    save_weights(weights, network, metadata)


def load_two_stream(weights: Path, device: torch.device) -> tuple[TwoStream, list[str]]:
    """A trained network, and the writers that its outputs stand for."""
    metadata = read_metadata(weights, KIND)
    writers: list[str] = json.loads(metadata["writers"])
    network = TwoStream(VARIANTS[metadata["variant"]], len(writers))
    load_weights(weights, network, KIND)
    return on_device(network, device), writers
