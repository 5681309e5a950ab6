"""Self-attention over a feature map (Kumar and Sundaram, section V)."""

import torch
from torch import Tensor, nn


class SelfAttention(nn.Module):
    """Lets each position draw on all the others, through a gate that starts shut."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.f, self.g, self.h = (nn.Linear(channels, width, bias=False) for _ in range(3))
        self.v = nn.Linear(width, channels, bias=False)
        self.norm = nn.BatchNorm2d(channels)
        self.gamma = nn.Parameter(torch.zeros(()))

    def forward(self, maps: Tensor) -> Tensor:
        """(batch, channels, height, width), in and out."""
        x = maps.flatten(2).mT
        beta = (self.g(x) @ self.f(x).mT).softmax(dim=-1)  # equation 1: beta[j, i], summing to 1 over i
        o = self.v(beta @ self.h(x))  # equation 2
        gated: Tensor = self.gamma * self.norm(o.mT.unflatten(2, maps.shape[2:]))
        return gated + maps  # equation 3
