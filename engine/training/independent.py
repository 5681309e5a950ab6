"""Pretrains the writer-independent stream as a Siamese network on Omniglot (Kumar and Sundaram, IV-B)."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from engine.data.omniglot import Character
from engine.nets.sizes import FRAGMENT
from engine.nets.two_stream import CHANNELS, FEATURES, independent_stream
from engine.nets.weights import save_weights
from engine.progress import Progress, silent
from engine.training.device import on_device, pick_device
from engine.training.loop import Epoch, Schedule, train
from engine.training.siamese import PairTask
from engine.training.two_stream import STREAM_KIND

SCHEDULE = Schedule(epochs=2, steps=400, batch=256, rate=4e-3, decay=0.05)


def pretrain_stream(
    characters: Sequence[Character],
    folder: Path,
    weights: Path,
    schedule: Schedule = SCHEDULE,
    progress: Progress = silent,
) -> list[Epoch]:
    """Trains in `folder`, and writes the stream, without the head that compares its twins, to `weights`."""
    torch.manual_seed(schedule.seed)
    stream = independent_stream()
    twin = nn.Sequential(stream, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(CHANNELS, FEATURES))
    drawings = np.array(
        [
            [
                cv2.resize(~grey, (FRAGMENT, FRAGMENT), interpolation=cv2.INTER_AREA)
                for grey in character.drawings
            ]
            for character in characters
        ]
    )
    task = PairTask(on_device(twin, pick_device()), drawings, [c.alphabet for c in characters])
    history = train(task, schedule, folder, progress)
    save_weights(
        weights, stream, {"kind": STREAM_KIND, "one_shot_accuracy": f"{history[-1]['accuracy']:.3f}"}
    )
    return history
