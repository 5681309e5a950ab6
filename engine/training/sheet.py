"""Holds words on the device, and cuts their fragments there as they are needed.

A word's windows overlap many times over, so its pixels take a tenth of the memory of its cut fragments.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor

from engine.ink.fragments import Fragments
from engine.nets.sizes import FRAGMENT
from engine.training.device import mixed_precision


class Sheet:
    """Words laid end to end in one buffer. Fragments are numbered through all the words, in order."""

    def __init__(self, words: Sequence[Fragments], device: torch.device) -> None:
        # Reads past a word's edge are clamped onto this blank border.
        inks = [np.pad(word.ink, 1) for word in words]
        self.pixels = torch.from_numpy(np.concatenate([ink.ravel() for ink in inks])).to(device)
        self.shapes = torch.tensor([ink.shape for ink in inks], device=device)
        areas = self.shapes.prod(dim=1)
        self.first_pixel = areas.cumsum(0) - areas
        self.windows = torch.from_numpy(np.concatenate([word.windows for word in words])).to(device)
        self.counts = torch.tensor([len(word.windows) for word in words], device=device)
        self.first_fragment = self.counts.cumsum(0) - self.counts
        self.word_of = torch.repeat_interleave(self.counts)
        self.steps = (torch.arange(FRAGMENT, device=device) + 0.5) / FRAGMENT - 0.5

    def draw(self, batch: int) -> Tensor:
        """Random fragment numbers, every word being equally likely."""
        words = torch.randint(len(self.counts), (batch,), device=self.counts.device)
        return self.first_fragment[words] + torch.randint_like(words, 1 << 30) % self.counts[words]

    def cut(self, chosen: Tensor, jitter: float = 0.0) -> Tensor:
        """(len(chosen), 1, FRAGMENT, FRAGMENT), ink 0 to 1, sampled bilinearly.

        Each window moves and grows by up to `jitter` of its side, and shears by a quarter of that.
        """
        x, y, side = self.windows[chosen].T[..., None, None]
        across, down = self.steps[None, None, :], self.steps[None, :, None]
        if jitter:
            dx, dy, grow, shear, tilt = torch.empty_like(x).repeat(5, 1, 1, 1).uniform_(-jitter, jitter)
            across, down = across + dx + down * shear / 4, down + dy + across * tilt / 4
            side = side * (1 + grow)
        words = self.word_of[chosen]
        height, width = self.shapes[words].T[..., None, None]
        left, rightwards = whole_and_part(x + 1 + side * across, width)
        top, downwards = whole_and_part(y + 1 + side * down, height)
        corner = self.first_pixel[words][:, None, None] + top * width + left
        upper, lower = (
            self.pixels[row].float().lerp(self.pixels[row + 1].float(), rightwards)
            for row in (corner, corner + width)
        )
        return (upper.lerp(lower, downwards) / 255)[:, None]

    def through(self, layer: Callable[[Tensor], Tensor], chosen: Tensor | None = None) -> Iterator[Tensor]:
        """`layer` of the chosen fragments, or of all, a batch at a time."""
        device = self.pixels.device
        chosen = torch.arange(len(self.windows), device=device) if chosen is None else chosen
        return in_batches(lambda batch: layer(self.cut(batch)), chosen, 2048 if device.type == "cuda" else 64)

    def word_means(self, score: Callable[[Tensor], Tensor]) -> Tensor:
        """(words, writers): the mean over each word's fragments of their `score` (equations 6 and 8)."""
        done, totals = 0, None
        for scores in self.through(score):
            if totals is None:
                totals = scores.new_zeros(len(self.counts), scores.shape[1])
            totals.index_add_(0, self.word_of[done : done + len(scores)], scores)
            done += len(scores)
        assert totals is not None
        return totals / self.counts[:, None]


def whole_and_part(position: Tensor, length: Tensor) -> tuple[Tensor, Tensor]:
    """The pixel before a position, and how far it lies towards the next, kept inside `length` pixels."""
    position = position.clamp(min=0).minimum(length - 1)
    whole = position.long().minimum(length - 2)
    return whole, position - whole


def in_batches(layer: Callable[[Tensor], Tensor], items: Tensor, size: int) -> Iterator[Tensor]:
    """Inference, in float32 batches. On CUDA the last is padded: cuDNN tunes itself anew for each shape."""
    on_cuda = items.device.type == "cuda"
    for batch in torch.split(items, size):
        padded = batch[torch.arange(size, device=items.device) % len(batch)] if on_cuda else batch
        with torch.no_grad(), mixed_precision(items.device) if on_cuda else nullcontext():
            result = layer(padded)
        yield result[: len(batch)].float()
