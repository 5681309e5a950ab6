"""The page reader's two networks: one finds how the writing lies, and the other its lines and its ink.

Both take (N, 2, H, W): the grey from 0 to 1, and 1 beyond the picture's edge. Sides are whole cells.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.nets.sizes import READER_STRIDE

WIDTHS = (16, 32, 48, 80)
"""Channels at strides 2, 4, 8 and 16."""

GRAIN = 0.015
"""Contrast below this share of white is paper, and is not stretched."""


class Surveyor(nn.Module):
    """For writing of any size, turn and polarity."""

    def __init__(self) -> None:
        super().__init__()
        half, quarter, eighth, cell = WIDTHS
        self.layers = nn.Sequential(
            _layer(3, half, side=4, stride=2),
            _layer(half, quarter, stride=2),
            _layer(quarter, eighth, stride=2),
            _layer(eighth, eighth),
            _layer(eighth, cell, stride=2),
            _layer(cell, cell),
            _layer(cell, cell, side=1),
            nn.Conv2d(cell, 8, 1),
        )

    def forward(self, picture: Tensor) -> Tensor:
        """(N, 8, H/16, W/16).

        Its channels: logits of handwriting and of print; the log of the writing's size over `READER_SIZE`;
        the cosine and sine of its direction, scaled to be a logit of which way is up; those of twice that
        angle; and the logit of light ink on a dark ground.
        """
        survey: Tensor = self.layers(_with_contrast(picture))
        return survey


class Segmenter(nn.Module):
    """A U-Net (Ronneberger et al. 2015), for upright dark writing near `READER_SIZE`."""

    def __init__(self) -> None:
        super().__init__()
        half, quarter, eighth, cell = WIDTHS
        self.down = nn.ModuleList(
            [
                nn.Sequential(_layer(3, half, side=4, stride=2), _layer(half, half)),
                nn.Sequential(_layer(half, quarter, stride=2), _layer(quarter, quarter)),
                nn.Sequential(_layer(quarter, eighth, stride=2), _layer(eighth, eighth)),
                _layer(eighth, cell, stride=2),
            ]
        )
        self.context = nn.ModuleList(_layer(cell, cell, dilation=dilation) for dilation in (1, 2, 4))
        steps = list(zip(WIDTHS[:0:-1], WIDTHS[-2::-1], strict=True))
        self.narrow = nn.ModuleList(nn.Conv2d(wide, narrow, 1, bias=False) for wide, narrow in steps)
        self.up = nn.ModuleList(_layer(narrow, narrow) for _, narrow in steps)
        self.head = nn.Conv2d(half, 3 + 4, 1)

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of lines, (N, 3, H/2, W/2): paper, handwriting and print. And of ink, (N, 1, H, W)."""
        x, skips = _with_contrast(picture), []
        for stage in self.down:
            skips.append(x := stage(x))
        for layer in self.context:
            x = x + layer(x)
        for skip, narrow, up in zip(skips[-2::-1], self.narrow, self.up, strict=True):
            x = up(skip + functional.interpolate(narrow(x), scale_factor=2))
        x = self.head(x)
        return x[:, :3], functional.pixel_shuffle(x[:, 3:], 2)


def _layer(inputs: int, outputs: int, side: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, side, stride, dilation * ((side - 1) // 2), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _with_contrast(picture: Tensor) -> Tensor:
    """Adds local contrast normalisation (Jarrett et al. 2009), in which pencil looks as ink does."""
    grey, beyond = picture[:, :1], picture[:, 1:]
    departure = grey - _spread(_local_mean(grey))
    gain = torch.rsqrt(_local_mean(departure * departure) + GRAIN**2)
    return torch.cat([2 * grey - 1, departure * _spread(gain / 2), beyond], dim=1)


def _local_mean(values: Tensor) -> Tensor:
    cells = functional.avg_pool2d(values, READER_STRIDE)
    return functional.avg_pool2d(cells, 3, 1, 1, count_include_pad=False)


def _spread(cells: Tensor) -> Tensor:
    return functional.interpolate(cells, scale_factor=READER_STRIDE, mode="bilinear")
