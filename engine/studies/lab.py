"""Runs trials. Networks and outcomes are filed under what they were made from, so nothing is made twice."""

import hashlib
import json
import platform
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock

from engine.arrays import Array
from engine.nets.attention import SOFTNESS
from engine.nets.gr_rnn import GrRnn
from engine.nets.variants import OMNIGLOT_STREAM, VARIANTS
from engine.outputs import replacing
from engine.places import home
from engine.progress import Progress, silent
from engine.studies.closed_set import closed_set_scores, recipe_under
from engine.studies.corpus import Corpus, Part
from engine.studies.handcrafted import nearest_writer_scores
from engine.studies.plans import GR_RNN, HANDCRAFTED, Trial
from engine.studies.svm import svm_scores
from engine.training.device import mixed_precision, on_device, pick_device
from engine.training.gr_rnn import WordTask
from engine.training.loop import train
from engine.training.presets import Preset
from engine.training.two_stream import (
    load_two_stream,
    ranks,
    schedule_for,
    train_two_stream,
    word_probabilities,
)

WEIGHTS = "weights.safetensors"


@dataclass(frozen=True)
class Outcome:
    """`ranks` (test words,): the true writer's place for each, from 1."""

    ranks: Array
    device: str


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{device.type.upper()} ({platform.machine()})"


@dataclass(frozen=True)
class Lab:
    preset: Preset
    corpora: Mapping[str, Corpus]
    progress: Progress = silent

    def folder(self, method: str, data: str) -> Path:
        """Where a method trained on a data set lies, with the outcomes of its trials."""
        preset = self.preset
        settings: object = None
        if method in VARIANTS:
            settings = (
                preset.fragments,
                preset.jitter,
                preset.two_stream,
                hashlib.sha256(OMNIGLOT_STREAM.read_bytes()).digest(),
                *([SOFTNESS] if VARIANTS[method].configuration else []),
            )
        elif method == GR_RNN:
            settings = preset.gr_rnn
        elif method not in HANDCRAFTED:
            settings = recipe_under(preset, method)
        key = hashlib.sha256(repr((self.corpora[data].digest, preset.seed, settings)).encode()).hexdigest()
        return home() / "studies" / "trials" / f"{method}-{key[:12]}"

    def outcome_file(self, trial: Trial) -> Path:
        name = f"{trial.scoring}-{tested(trial)}-{self.corpora[trial.data].digest[:12]}.json"
        return self.folder(trial.method, trial.trained_on) / name

    def outcome(self, trial: Trial) -> Outcome:
        def write(path: Path) -> None:
            scores = self.scores(trial)
            places = ranks(scores, self.corpora[trial.data].labels("test").to(scores.device))
            device = torch.device("cpu") if trial.method in HANDCRAFTED else pick_device()
            with replacing(path) as file:
                file.write(json.dumps([places.tolist(), device_name(device)]).encode())

        places, device = json.loads(made(self.outcome_file(trial), write).read_text())
        return Outcome(np.array(places), device)

    def scores(self, trial: Trial) -> torch.Tensor:
        """(test words, writers), higher for the likelier writer."""
        corpus, folder = self.corpora[trial.data], self.folder(trial.method, trial.trained_on)
        part = tested(trial)
        if trial.method in VARIANTS:
            network, _ = load_two_stream(self.weights(trial.method, trial.trained_on), pick_device())
            if trial.scoring == "own":
                with mixed_precision(pick_device()):
                    return word_probabilities(network, corpus.labelled(part).sheet)
            known = corpus.labelled("fit"), corpus.labelled("validation")
            return svm_scores(network, *known, corpus.labelled(part), self.preset.seed)
        if trial.method in HANDCRAFTED:
            labels = corpus.split.labels(corpus.split.fit)
            return torch.from_numpy(
                nearest_writer_scores(trial.method, corpus.inks("fit"), labels, corpus.inks(part))
            )
        with FileLock(folder / "training.lock"):
            if trial.method == GR_RNN:
                return corpus.frames(part).logits(self.gr_rnn(corpus, folder))
            words = corpus.inks("fit") + corpus.inks("validation")
            writers = [sample.writer for sample in corpus.split.fit + corpus.split.validation]
            recipe, asked = recipe_under(self.preset, trial.method), corpus.inks(part)
            return torch.from_numpy(closed_set_scores(recipe, words, writers, asked, folder, self.progress))

    def weights(self, variant: str, data: str) -> Path:
        """The variant's weights, trained first if need be."""
        corpus = self.corpora[data]

        def write(path: Path) -> None:
            known = corpus.labelled("fit"), corpus.labelled("validation")
            train_two_stream(variant, corpus.split.writers, *known, self.preset, path, self.progress)

        return made(self.folder(variant, data) / WEIGHTS, write)

    def gr_rnn(self, corpus: Corpus, folder: Path) -> GrRnn:
        torch.manual_seed(self.preset.seed)
        network = on_device(GrRnn(len(corpus.split.writers)), pick_device())
        task = WordTask(
            network,
            corpus.frames("fit"),
            corpus.labels("fit"),
            corpus.frames("validation"),
            corpus.labels("validation"),
        )
        words = len(corpus.split.fit)
        train(task, schedule_for(self.preset.gr_rnn, words, words, self.preset.seed), folder, self.progress)
        return network


def tested(trial: Trial) -> Part:
    return "photo" if trial.photo else "test"


def made(path: Path, write: Callable[[Path], None]) -> Path:
    """`path`, written unless it exists. Studies run side by side wait for each other here."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            write(path)
    return path
