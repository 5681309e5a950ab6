"""The default encoder: ResNet-18 through its third stage, where every cell of the map is a fragment."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from engine.nets.runtime import CHANNELS
from engine.nets.sizes import CELL

NECK = CHANNELS[-1]


class Block(nn.Module):
    """The basic residual block of He et al. (2016), named as the ImageNet weights name it."""

    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        stride = after // before
        self.conv1 = nn.Conv2d(before, after, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(after)
        self.conv2 = nn.Conv2d(after, after, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(after)
        self.downsample = nn.Identity() if stride == 1 else _pointwise(before, after, stride)

    def forward(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """The map between the block's two convolutions, and its output."""
        inner = F.relu(self.bn1(self.conv1(maps)))
        return inner, F.relu(self.bn2(self.conv2(inner)) + self.downsample(maps))


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = nn.ModuleList([Block(64, 64), Block(64, 64)])
        self.layer2 = nn.ModuleList([Block(64, 128), Block(128, 128)])
        self.layer3 = nn.ModuleList([Block(128, 256), Block(256, 256)])
        self.neck = _pointwise(256, NECK)

    def maps(self, canvas: Tensor) -> list[Tensor]:
        """From (batch, 1, height, width) ink in 0..1, the map inside each block, and the neck's.

        A block's output largely repeats its input, so the maps inside say more for their size.
        """
        trunk, maps = F.max_pool2d(F.relu(self.bn1(self.conv1(canvas))), 3, 2, 1), []
        for block in (*self.layer1, *self.layer2, *self.layer3):
            inner, trunk = block(trunk)
            maps.append(inner)
        return [*maps, F.relu(self.neck(trunk))]

    def forward(self, canvas: Tensor) -> Tensor:
        """(batch, sum(CHANNELS), height / CELL, width / CELL): every map's features, for each fragment.

        The last layers alone specialise in the training writers; the early ones keep what a new writer needs.
        """
        pooled = [
            F.avg_pool2d(map_, 256 // width) if width < 256 else map_
            for map_, width in zip(self.maps(canvas), CHANNELS, strict=True)
        ]
        return torch.cat(pooled, dim=1)

    def start_from_imagenet(self, weights: dict[str, Tensor]) -> None:
        """Take timm's layers, with its first filter summed over the three colours."""
        own = self.state_dict()
        taken = {name: tensor for name, tensor in weights.items() if name in own}
        self.load_state_dict(own | taken | {"conv1.weight": taken["conv1.weight"].sum(1, keepdim=True)})


def ink_shares(canvas: Tensor) -> Tensor:
    """(batch, 1, height / CELL, width / CELL): each fragment's share of its word's ink."""
    ink = F.avg_pool2d(canvas.float(), CELL)
    return ink / ink.sum((2, 3), keepdim=True).clamp_min(1e-6)


def _pointwise(before: int, after: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after))
