import math

import torch
from hypothesis import given
from hypothesis import strategies as st

from engine.nets.attention import SelfAttention


@given(st.integers(1, 3), st.integers(1, 3), st.integers(0, 99))
def test_attention_agrees_with_equations_1_to_3_as_plain_loops(height, width, seed):
    torch.manual_seed(seed)
    layer = SelfAttention(6, 3).double().eval().requires_grad_(False)
    layer.gamma.fill_(0.7)
    layer.norm.running_var.fill_(1 - layer.norm.eps)
    maps = 3 * torch.randn(2, 6, height, width, dtype=torch.float64)
    layer.f.weight /= layer.scale
    places = [(row, column) for row in range(height) for column in range(width)]
    f, g, h, v = (linear.weight for linear in (layer.f, layer.g, layer.h, layer.v))
    f = layer.scale * f

    for picture, answer in zip(maps, layer(maps), strict=True):
        x = [picture[:, row, column] for row, column in places]
        for j, (row, column) in enumerate(places):
            weights = [math.exp((f @ x_i) @ (g @ x[j])) for x_i in x]
            o = v @ sum(weight / sum(weights) * (h @ x_i) for weight, x_i in zip(weights, x, strict=True))
            torch.testing.assert_close(answer[:, row, column], 0.7 * o + x[j])


def test_the_gate_starts_shut():
    maps = torch.randn(2, 6, 4, 4)
    assert torch.equal(SelfAttention(6, 3)(maps), maps)


def test_a_high_rate_leaves_the_weights_spread_over_positions():
    torch.manual_seed(0)
    layer = SelfAttention(512, 64)
    optimiser = torch.optim.Adam(layer.parameters(), 4e-3)
    for _ in range(60):
        maps = torch.randn(8, 512, 4, 4).relu()
        optimiser.zero_grad()
        (layer(maps) - maps.amax((2, 3), keepdim=True)).square().mean().backward()
        optimiser.step()
    x = maps.flatten(2).mT
    beta = (layer.g(x) @ (layer.scale * layer.f(x)).mT).softmax(dim=-1)
    assert beta.amax(dim=-1).mean() < 0.5


def test_weights_stored_without_a_scale_keep_their_meaning():
    stored = {name: value for name, value in SelfAttention(6, 3).state_dict().items() if name != "scale"}
    layer = SelfAttention(6, 3)
    layer.load_state_dict(stored)
    assert layer.scale == 1
