"""Trains the GR-RNN baseline on whole words, prepared as its authors prepare them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from engine.arrays import Grey, Ink
from engine.nets.gr_rnn import HEIGHT, WIDTH, GrRnn
from engine.training.sheet import in_batches
from engine.training.two_stream import accuracies, smoothed_loss


def fit_word(grey: Grey) -> Ink:
    """The word inverted, paper and all, and as large as fits HEIGHT x WIDTH."""
    scale = min(HEIGHT / grey.shape[0], WIDTH / grey.shape[1])
    size = [max(1, int(scale * side)) for side in grey.shape[::-1]]
    smoothing = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return ~cv2.resize(grey, size, interpolation=smoothing).astype(np.uint8)


class Frames:
    """Fitted words on the device, each in the top left corner of its frame."""

    def __init__(self, words: Sequence[Ink], device: torch.device) -> None:
        slack = [(HEIGHT - word.shape[0], WIDTH - word.shape[1]) for word in words]
        framed = [np.pad(word, ((0, dy), (0, dx))) for word, (dy, dx) in zip(words, slack, strict=True)]
        self.pixels = torch.from_numpy(np.stack(framed)).to(device)
        self.slack = torch.tensor(slack, device=device)

    def place(self, chosen: Tensor, anywhere: bool = False) -> Tensor:
        """(len(chosen), 1, HEIGHT, WIDTH): the words centred in their frames, or anywhere in them."""
        slack = self.slack[chosen]
        shifts = torch.randint_like(slack, 1 << 30) % (slack + 1) if anywhere else slack // 2
        down, across = shifts.T[..., None, None]
        rows = (torch.arange(HEIGHT, device=chosen.device)[:, None] - down) % HEIGHT
        columns = (torch.arange(WIDTH, device=chosen.device) - across) % WIDTH
        return self.pixels[chosen[:, None, None], rows, columns][:, None] / 255

    def logits(self, network: GrRnn) -> Tensor:
        """(words, writers)."""
        everything = torch.arange(len(self.pixels), device=self.pixels.device)
        return torch.cat(list(in_batches(lambda batch: network(self.place(batch)), everything, 64)))


@dataclass(frozen=True)
class WordTask:
    network: GrRnn
    fit: Frames
    fit_labels: Tensor
    validation: Frames
    validation_labels: Tensor

    def loss(self, batch: int) -> Tensor:
        chosen = torch.randint(len(self.fit_labels), (batch,), device=self.fit_labels.device)
        return smoothed_loss(self.network(self.fit.place(chosen, anywhere=True)), self.fit_labels[chosen])

    def validate(self) -> dict[str, float]:
        return accuracies(self.validation.logits(self.network), self.validation_labels)
