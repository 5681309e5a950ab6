"""What runs without torch gives torch's answers."""

import json

import numpy as np
import pytest
import torch

from engine.data.synthetic import draw_word
from engine.ink.clean import lift_ink
from engine.ink.fragments import find_fragments
from engine.nets.siamese import GlyphEncoder
from engine.nets.two_stream import TwoStream
from engine.nets.variants import KIND, MAIN_VARIANTS, SHIPPED, VARIANTS
from engine.nets.weights import load_weights, save_weights
from engine.numerals import embedding, methods
from engine.training.sheet import Sheet
from engine.training.two_stream import load_two_stream
from engine.writers.fragment_model import FragmentModel, cut_fragments

CPU = torch.device("cpu")
INK = lift_ink(draw_word(0, "warmth", 0))


@torch.no_grad()
def assert_agrees(weights, word):
    model, (network, writers) = FragmentModel(weights), load_two_stream(weights, CPU)
    cut = Sheet([word], CPU).cut(torch.arange(len(word.windows)))
    assert model.writers == writers
    np.testing.assert_allclose(cut_fragments(word), 255 * cut[:, 0], atol=0.02)
    np.testing.assert_allclose(model.maps(cut_fragments(word)), network.maps(cut), atol=2e-3, rtol=1e-3)
    np.testing.assert_allclose(model.score(word).probabilities, network(cut).softmax(1), atol=1e-4)


def trained_looking(variant):
    """Random weights, with the gates of attention open."""
    torch.manual_seed(0)
    network = TwoStream(VARIANTS[variant], 3)
    for name, tensor in network.state_dict().items():
        if name.endswith(("gamma", "running_var")):
            tensor.uniform_(0.2, 0.6)
    return network


def stored(path, network, variant):
    save_weights(path, network, {"kind": KIND, "variant": variant, "writers": json.dumps(["a", "b", "c"])})
    return path


@pytest.mark.parametrize("variant", MAIN_VARIANTS)
def test_the_shipped_networks(variant):
    assert_agrees(SHIPPED / f"{variant}.safetensors", find_fragments(INK, 70))


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_users_network_of_each_variant(variant, tmp_path):
    assert_agrees(stored(tmp_path / "weights", trained_looking(variant), variant), find_fragments(INK, 3))


def test_attention_that_was_stored_without_a_scale(tmp_path):
    network = trained_looking("attention-b-64")
    del network.joint_attention.scale
    assert_agrees(stored(tmp_path / "weights", network, "attention-b-64"), find_fragments(INK, 1))


def test_the_glyph_encoder():
    weights, network = methods.SHIPPED / "encoder.safetensors", GlyphEncoder().eval()
    load_weights(weights, network, embedding.KIND)
    glyphs = cut_fragments(find_fragments(INK, 9)).astype(np.uint8)
    wanted = network(torch.from_numpy(glyphs)[:, None] / 255).detach()
    np.testing.assert_allclose(embedding.embed(embedding.load_encoder(weights), glyphs), wanted, atol=1e-5)
