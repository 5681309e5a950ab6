"""Batches of jittered windows onto words, cut and augmented on the training device."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from engine.arrays import Ink
from engine.nets.sizes import CELL

# Geometric jitter stays small, because size, slant and proportions are part of a hand.
ZOOM, STRETCH, TILT, SHEAR = 0.15, 0.04, 0.05, 0.04
MOST_BLANKED = 0.3
TWINS = 4


class Pack:
    """Words of any size, end to end in one buffer on the device, so that no memory goes to padding."""

    def __init__(self, words: Sequence[Ink], device: torch.device) -> None:
        shapes = np.array([word.shape for word in words]) + 2
        self.starts = torch.from_numpy(shapes.prod(1).cumsum() - shapes.prod(1)).to(device)
        self.shapes = torch.from_numpy(shapes).to(device)
        # A blank border lets any position outside a word be clamped onto it.
        pixels = np.zeros(shapes.prod(1).sum(), np.uint8)
        for word, start, (height, width) in zip(words, self.starts.tolist(), shapes, strict=True):
            pixels[start : start + height * width].reshape(int(height), int(width))[1:-1, 1:-1] = word
        self.pixels = torch.from_numpy(pixels).to(device)

    def windows(self, picks: Tensor, height: int, width: int, jitter: bool) -> Tensor:
        """(len(picks), 1, height, width) ink in 0..1: centred, or placed and warped at random."""
        device = picks.device
        noise = (2 * torch.rand(6, len(picks), 1, 1, device=device) - 1) * jitter
        zoom, stretch = (ZOOM * noise[0]).exp(), (STRETCH * noise[1]).exp()
        tilt, shear = TILT * noise[2], SHEAR * noise[3]
        rows, columns = self.shapes[picks].T[:, :, None, None]
        # Words often lie flush with an edge, as they do on the tight canvas that identification uses.
        y = torch.arange(height, device=device)[:, None] - (height - 1) / 2
        y = y + (rows * zoom - height) / 2 * (1.5 * noise[4]).clamp(-1, 1)
        x = torch.arange(width, device=device) - (width - 1) / 2
        x = x + (columns * zoom * stretch - width) / 2 * (1.5 * noise[5]).clamp(-1, 1)
        down = (y + tilt * x) / zoom + (rows - 1) / 2
        across = (x + (shear - tilt) * y) / (zoom * stretch) + (columns - 1) / 2
        down, across = down.clamp_min(0).minimum(rows - 1.001), across.clamp_min(0).minimum(columns - 1.001)
        corner = self.starts[picks, None, None] + down.long() * columns + across.long()
        upper, lower = (
            self.pixels[at].float().lerp(self.pixels[at + 1].float(), across.frac())
            for at in (corner, corner + columns)
        )
        return upper.lerp(lower, down.frac())[:, None] / 255


def vary_tone(windows: Tensor) -> Tensor:
    """Soften or sharpen each window, bend its greys, and binarise some as a document scanner would."""
    sharpen, gamma, chance, level = torch.rand(4, len(windows), 1, 1, 1, device=windows.device)
    windows = (windows + (1.5 * sharpen - 0.5) * (windows - F.avg_pool2d(windows, 3, 1, 1))).clamp(0, 1)
    windows = windows ** (0.6 * (2 * gamma - 1) ** 3).exp()
    return torch.where(chance < 0.08, (8 * (windows - 0.15 - 0.3 * level) + 0.5).clamp(0, 1), windows)


def blank_cells(windows: Tensor) -> Tensor:
    """Wipe some fragments, so that no single letter is relied on."""
    count, _, height, width = windows.shape
    share = MOST_BLANKED * torch.rand(count, 1, 1, 1, device=windows.device)
    kept = torch.rand(count, 1, height // CELL, width // CELL, device=windows.device) >= share
    return windows * F.interpolate(kept.float(), scale_factor=CELL)


def make_twins(windows: Tensor) -> tuple[Tensor, Tensor]:
    """Mirror or turn about half the windows, and say how: 0 to `TWINS` - 1, with 0 for untouched.

    A mirrored hand is another plausible hand, so the twins count as further writers.
    """
    chance = torch.rand(len(windows), device=windows.device)
    twin = ((2 * chance - 1) * (TWINS - 1)).ceil().clamp(0, TWINS - 1).long()
    windows = torch.where(twin[:, None, None, None] % 2 == 1, windows.flip(3), windows)
    return torch.where(twin[:, None, None, None] >= 2, windows.flip(2), windows), twin
