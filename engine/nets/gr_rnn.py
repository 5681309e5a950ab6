"""GR-RNN, the baseline: the horizontal FGRR form of He and Schomaker, Pattern Recognition 117 (2021)."""

from itertools import pairwise

import torch
from torch import Tensor, nn

HEIGHT, WIDTH = 64, 128


def block(inputs: int, outputs: int) -> nn.Sequential:
    layers = nn.Sequential()
    for channels in (inputs, outputs):
        layers.append(nn.Conv2d(channels, outputs, 3, padding=1, bias=False))
        layers.extend([nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)])
    return layers.append(nn.MaxPool2d(2))


class GrRnn(nn.Module):
    """A residual GRU reads the word's horizontal strips, starting from the whole word as its context."""

    def __init__(self, writers: int) -> None:
        super().__init__()
        self.blocks = nn.Sequential(*(block(*pair) for pair in pairwise((1, 64, 128, 256, 512))))
        self.strip = nn.Linear(256, 512)
        self.cell = nn.GRUCell(512, 512)
        self.classifier = nn.Linear(512, writers)

    def forward(self, words: Tensor) -> Tensor:
        """Inverted words (batch, 1, HEIGHT, WIDTH), 0 to 1, to logits (batch, writers)."""
        local = self.blocks[:-1](words)
        state = self.blocks[-1](local).mean(dim=(2, 3)).float()
        strips = self.strip(local.mean(dim=3).mT).float()
        states = []
        # The state is a running sum, which half precision would blur.
        with torch.autocast(words.device.type, enabled=False):
            for strip in strips.unbind(dim=1):
                state = self.cell(strip, state) + strip
                states.append(state)
        logits: Tensor = self.classifier(torch.stack(states).sum(dim=0))
        return logits
