"""Self-attention over a feature map (Kumar and Sundaram, section V)."""

import torch
from torch import Tensor, nn

# f has a constant factor of this over its width. Without one, Adam drives the scores into the thousands,
# where the softmax picks one position and learns no more, and the gate stays shut.
SOFTNESS = 1 / 64


class SelfAttention(nn.Module):
    """Lets each position draw on all the others, through a gate that starts shut."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.f, self.g, self.h = (nn.Linear(channels, width, bias=False) for _ in range(3))
        self.v = nn.Linear(width, channels, bias=False)
        self.norm = nn.BatchNorm2d(channels)
        self.gamma = nn.Parameter(torch.zeros(()))
        self.scale = nn.Buffer(torch.tensor(SOFTNESS / width))
        self.register_load_state_dict_pre_hook(_unscaled_unless_stated)  # type: ignore[no-untyped-call]

    def forward(self, maps: Tensor) -> Tensor:
        """(batch, channels, height, width), in and out."""
        x = maps.flatten(2).mT
        scores = self.g(x) @ (self.scale * self.f(x)).mT
        beta = scores.softmax(dim=-1)  # equation 1: beta[j, i], summing to 1 over i
        o = self.v(beta @ self.h(x))  # equation 2
        gated: Tensor = self.gamma * self.norm(o.mT.unflatten(2, maps.shape[2:]))
        return gated + maps  # equation 3


def _unscaled_unless_stated(layer: nn.Module, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    """Users' stored networks may have been trained with no such factor."""
    state.setdefault(f"{prefix}scale", torch.ones(()))
