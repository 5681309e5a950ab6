"""The two networks that say how alike two glyphs are."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.nets.sizes import GLYPH_SIDE


class GlyphEncoder(nn.Module):
    """The default twin: (batch, 1, 48, 48) ink in 0..1 to (batch, 64) unit vectors, compared by cosine."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *_stage(1, 32, 32),
            nn.MaxPool2d(2),
            *_stage(32, 64, 64),
            nn.MaxPool2d(2),
            *_stage(64, 128, 128),
            nn.MaxPool2d(2),
            *_stage(128, 96),
            nn.Flatten(),
            nn.Linear(96 * (GLYPH_SIDE // 8) ** 2, 64, bias=False),
            # Centres the vectors, so that unrelated glyphs have a cosine near 0.
            nn.BatchNorm1d(64, affine=False),
        )

    def forward(self, ink: Tensor) -> Tensor:
        return functional.normalize(self.layers(ink).float())


def _stage(channels: int, *widths: int) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for width in widths:
        layers += [nn.Conv2d(channels, width, 3, padding=1, bias=False), nn.BatchNorm2d(width), nn.ReLU(True)]
        channels = width
    return layers


class KochNetwork(nn.Module):
    """Koch, Zemel and Salakhutdinov (2015), figure 4: the numeral paper's network, 39 M parameters.

    `twin` maps (batch, 1, 105, 105) ink in 0..1 to (batch, 4096) features.
    """

    def __init__(self) -> None:
        super().__init__()
        self.twin = nn.Sequential(
            *(nn.Conv2d(1, 64, 10), nn.ReLU(True), nn.MaxPool2d(2)),
            *(nn.Conv2d(64, 128, 7), nn.ReLU(True), nn.MaxPool2d(2)),
            *(nn.Conv2d(128, 128, 4), nn.ReLU(True), nn.MaxPool2d(2)),
            *(nn.Conv2d(128, 256, 4), nn.ReLU(True), nn.Flatten()),
            *(nn.Linear(256 * 6 * 6, 4096), nn.Sigmoid()),
        )
        self.head = nn.Linear(4096, 1)
        # With torch's smaller default the signal fades before the sigmoid, and the loss stays at log 2.
        for layer in self.twin:
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight)
        # The head starts as a distance. Adam's small steps would never carry the bias this far, and a
        # glyph's similarity to itself, which is the bias alone, would stay at a half.
        nn.init.constant_(self.head.weight, -1 / 128)
        nn.init.constant_(self.head.bias, 4.0)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """(batch,) logits that each pair shows one character."""
        left, right = self.twin(torch.cat([first, second])).chunk(2)
        logits: Tensor = self.head((left - right).abs())
        return logits[:, 0]

    def every_pair(self, features: Tensor) -> Tensor:
        """(images, images) similarities in 0..1 from (images, 4096) features.

        The head is a weighted L1 distance: the distance over its positive weights less that over its
        negative ones. So the (images, images, 4096) differences are never held.
        """
        weight = self.head.weight[0]
        weighted = features * weight
        positive, negative = weighted[:, weight > 0], weighted[:, weight < 0]
        distance = torch.cdist(positive, positive, p=1) - torch.cdist(negative, negative, p=1)
        return torch.sigmoid(distance + self.head.bias)
