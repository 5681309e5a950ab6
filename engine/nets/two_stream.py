"""The paper's network (Kumar and Sundaram, section IV). docs/writer-paper.md lists the layers."""

from collections.abc import Callable
from typing import Self

from torch import Tensor, nn

from engine.nets.attention import SelfAttention
from engine.nets.variants import Variant

STEM_STRIDE = 3
CHANNELS = 512
FEATURES = 256
DROPOUT = 0.1


def ordinary(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False), nn.BatchNorm2d(outputs)
    )


def separable(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False), *ordinary(inputs, outputs, 1)
    )


class Residual(nn.Module):
    """A separable convolution, then one that doubles the filters, beside a 1 x 1 shortcut (Figure 3)."""

    def __init__(self, filters: int, second: Callable[[int, int], nn.Module], halve: bool) -> None:
        super().__init__()
        self.path = nn.Sequential(
            separable(filters, filters),
            nn.ReLU(inplace=True),
            second(filters, 2 * filters),
            nn.MaxPool2d(2) if halve else nn.Identity(),
        )
        self.shortcut = ordinary(filters, 2 * filters, 1, stride=2 if halve else 1)

    def forward(self, maps: Tensor) -> Tensor:
        summed: Tensor = self.path(maps) + self.shortcut(maps)
        return summed.relu_()


def dependent_stream() -> nn.Sequential:
    return nn.Sequential(
        ordinary(1, 64, 7, STEM_STRIDE),
        nn.ReLU(inplace=True),
        ordinary(64, 64),
        nn.ReLU(inplace=True),
        Residual(64, separable, halve=True),
        Residual(128, separable, halve=True),
        Residual(256, separable, halve=False),
    )


def independent_stream() -> nn.Sequential:
    return nn.Sequential(
        ordinary(1, 64, 7, STEM_STRIDE),
        nn.ReLU(inplace=True),
        Residual(64, ordinary, halve=True),
        Residual(128, separable, halve=True),
        Residual(256, separable, halve=False),
    )


class TwoStream(nn.Module):
    """Classifies fragments (batch, 1, FRAGMENT, FRAGMENT), ink 0 to 1, among a fixed set of writers."""

    def __init__(self, variant: Variant, writers: int) -> None:
        super().__init__()
        self.streams = nn.ModuleList([dependent_stream()])
        if variant.combined:
            self.streams.append(independent_stream())
        self.stream_attention = nn.ModuleList(attend(variant, "a") for _ in self.streams)
        self.joint_attention = attend(variant, "b")
        self.bottleneck = nn.Sequential(ordinary(CHANNELS, FEATURES, 1), nn.ReLU(inplace=True))
        self.classifier = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(FEATURES, writers))
        for layer in self.frozen():
            layer.requires_grad_(False)

    def frozen(self) -> list[nn.Module]:
        """The writer-independent stream through its second residual block (section VI)."""
        return [layer for stream in self.streams[1:] for layer in list(stream.children())[:-1]]

    def train(self, mode: bool = True) -> Self:
        # Batch norm would go on updating its statistics, gradients or no.
        super().train(mode)
        for layer in self.frozen():
            layer.eval()
        return self

    def maps(self, fragments: Tensor) -> Tensor:
        """(batch, FEATURES, 4, 4): the last convolution's output."""
        first, *others = (
            attention(stream(fragments))
            for stream, attention in zip(self.streams, self.stream_attention, strict=True)
        )
        maps: Tensor = self.bottleneck(self.joint_attention(sum(others, first)))
        return maps

    def features(self, fragments: Tensor) -> Tensor:
        """(batch, FEATURES): the penultimate layer."""
        return self.maps(fragments).mean(dim=(2, 3))

    def forward(self, fragments: Tensor) -> Tensor:
        """(batch, writers): logits."""
        logits: Tensor = self.classifier(self.features(fragments))
        return logits


def attend(variant: Variant, configuration: str) -> nn.Module:
    here = variant.configuration == configuration
    return SelfAttention(CHANNELS, variant.width) if here else nn.Identity()
