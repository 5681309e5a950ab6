"""Table VI: what each method costs. Weights do not change that, so nothing is trained."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from engine.arrays import Grey
from engine.hardware import processor
from engine.ink.fragments import find_fragments
from engine.ink.read import decode
from engine.nets.encoder import Encoder
from engine.nets.gr_rnn import HEIGHT, WIDTH, GrRnn
from engine.nets.sizes import CELL, FRAGMENT
from engine.nets.two_stream import TwoStream
from engine.nets.variants import VARIANTS
from engine.scoring.model import default_model
from engine.studies.corpus import ink_or_blank
from engine.studies.intervals import with_interval
from engine.studies.lab import Lab
from engine.studies.plans import GR_RNN, Trial
from engine.studies.results import Row
from engine.training.device import on_device
from engine.training.gr_rnn import Frames, fit_word
from engine.training.sheet import Sheet
from engine.training.two_stream import word_probabilities

CPU = torch.device("cpu")
TIMED_WORDS = 120


@dataclass(frozen=True)
class Costed:
    """`run` takes a word from its pixels through the network, and `gflops` counts the network's share."""

    network: nn.Module
    run: Callable[[Grey], object]
    gflops: Callable[[Grey], float]
    gflops_fragment: float | None = None


def count_gflops(network: nn.Module, height: int, width: int) -> float:
    """One picture's convolutions and matrix products, at two operations to a multiply-add."""
    with FlopCounterMode(display=False) as counter:
        network.eval()(torch.zeros(1, 1, height, width))
    return float(counter.get_total_flops()) / 1e9


def two_stream(variant: str, writers: int) -> Costed:
    """With all of a word's fragments, as on the Identify page, whatever the preset trains on."""
    network = on_device(TwoStream(VARIANTS[variant], writers), CPU)
    each = count_gflops(network, FRAGMENT, FRAGMENT)
    return Costed(
        network,
        run=lambda grey: word_probabilities(network, Sheet([find_fragments(ink_or_blank(grey))], CPU)),
        gflops=lambda grey: each * len(find_fragments(ink_or_blank(grey)).windows),
        gflops_fragment=each,
    )


def gr_rnn(writers: int) -> Costed:
    network = on_device(GrRnn(writers), CPU)
    whole = count_gflops(network, HEIGHT, WIDTH)
    return Costed(network, lambda grey: Frames([fit_word(grey)], CPU).logits(network), lambda grey: whole)


def default() -> Costed:
    model, network = default_model(), Encoder()

    def gflops(grey: Grey) -> float:
        rows, columns = model.extractor.feature_map(ink_or_blank(grey)).weights.shape
        return count_gflops(network, CELL * rows, CELL * columns)

    return Costed(network, lambda grey: model.embed([ink_or_blank(grey)], quick=True), gflops)


def measure_cost(trial: Trial, lab: Lab) -> Row:
    """Means over test words spread across the writers. Time is processor time, over all threads."""
    split = lab.corpora[trial.data].split
    if trial.method in VARIANTS:
        costed = two_stream(trial.method, len(split.writers))
    else:
        costed = gr_rnn(len(split.writers)) if trial.method == GR_RNN else default()
    samples = split.test[:: -(-len(split.test) // TIMED_WORDS)]
    words, writers = [decode(sample.image) for sample in samples], np.array(split.labels(samples))

    def milliseconds(word: Grey) -> float:
        started = time.process_time()
        costed.run(word)
        return 1000 * (time.process_time() - started)

    with threadpool_limits(1):
        costed.run(words[0])
        times = np.array([milliseconds(word) for word in words])
    return {
        "subset": "all",
        "parameters": sum(parameter.numel() for parameter in costed.network.parameters()),
        "gflops_fragment": costed.gflops_fragment,
        **with_interval("gflops_word", np.array([costed.gflops(word) for word in words]), writers),
        **with_interval("ms_word", times, writers),
        "words": len(words),
        "writers": len(set(writers)),
        "among": len(split.writers),
        "device": processor(),
    }
