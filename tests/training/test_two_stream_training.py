import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from engine.data.omniglot import Character
from engine.data.synthetic import WORDS, draw_word
from engine.ink.clean import lift_ink
from engine.ink.fragments import Fragments, find_fragments
from engine.nets.sizes import FRAGMENT
from engine.nets.two_stream import TwoStream
from engine.nets.variants import ATTENTION, OMNIGLOT_STREAM, VARIANTS
from engine.nets.weights import load_weights
from engine.training.gr_rnn import Frames, fit_word
from engine.training.independent import pretrain_stream
from engine.training.loop import Schedule
from engine.training.presets import PRESETS, Regime
from engine.training.sheet import Sheet
from engine.training.two_stream import (
    STREAM_KIND,
    Labelled,
    load_two_stream,
    ranks,
    smoothed_loss,
    train_two_stream,
    word_probabilities,
)

CPU = torch.device("cpu")
HANDS = (0, 4, 8)


def labelled(texts):
    words = [find_fragments(lift_ink(draw_word(hand, text, 1)), 10) for hand in HANDS for text in texts]
    return Labelled(Sheet(words, CPU), torch.arange(len(HANDS)).repeat_interleave(len(texts)))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    weights = tmp_path_factory.mktemp("run") / "weights.safetensors"
    preset = replace(PRESETS["reduced"], two_stream=Regime(1, 40, 16, 3e-3, policy="one-cycle"))
    train_two_stream(ATTENTION, "abc", labelled(WORDS[:8]), labelled(WORDS[8:9]), preset, weights)
    return weights


def test_training_tells_hands_apart_on_new_words(trained):
    network, writers = load_two_stream(trained, CPU)
    test = labelled(WORDS[9:14])
    assert writers == ["a", "b", "c"]
    assert (word_probabilities(network, test.sheet).argmax(1) == test.labels).float().mean() > 0.85


def test_frozen_layers_and_their_statistics_stay_as_pretrained_and_the_third_block_learns(trained):
    after = load_file(trained)
    pretrained = load_file(OMNIGLOT_STREAM)
    changed = {
        name for name, tensor in pretrained.items() if not torch.equal(tensor, after[f"streams.1.{name}"])
    }
    third_block = {name for name in pretrained if name.startswith("4.")}
    assert changed == third_block
    assert any("running_mean" in name for name in pretrained.keys() - third_block)


def test_the_smoothed_loss_agrees_with_equations_4_and_5_as_plain_loops():
    torch.manual_seed(0)
    logits, labels = 3 * torch.randn(6, 5), torch.randint(5, (6,))
    total = 0.0
    for row, label in zip(logits.tolist(), labels.tolist(), strict=True):
        for writer, logit in enumerate(row):
            target = (writer == label) * (1 - 0.1) + 0.1 / 5
            total -= target * math.log(math.exp(logit) / sum(map(math.exp, row)))
    assert smoothed_loss(logits, labels).item() == pytest.approx(total / 6, rel=1e-5)


def test_a_words_score_is_the_mean_of_its_own_fragments_probabilities(trained):
    network, _ = load_two_stream(trained, CPU)
    sheet = labelled(WORDS[:3]).sheet
    for word, scores in enumerate(word_probabilities(network, sheet)):
        own = network(sheet.cut((sheet.word_of == word).nonzero()[:, 0]))
        torch.testing.assert_close(scores, own.softmax(1).mean(0), atol=1e-5, rtol=0)


def test_cutting_agrees_with_opencv_and_never_reads_a_neighbouring_word():
    rng = np.random.default_rng(0)
    windows = np.array([[10, 12, 48], [0, 0, 96], [39, 20, 72]], np.float32)
    words = [Fragments(rng.integers(0, 256, (height, 40), np.uint8), windows, 3) for height in (25, 31, 22)]
    cut = Sheet(words, CPU).cut(torch.arange(3, 6))[:, 0] * 255
    for (x, y, side), ours in zip(windows, cut, strict=True):
        step = side / FRAGMENT
        mapping = np.array([[step, 0, x + (step - side) / 2], [0, step, y + (step - side) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        theirs = cv2.warpAffine(words[1].ink.astype(np.float32), mapping, (FRAGMENT, FRAGMENT), flags=flags)
        np.testing.assert_allclose(ours, theirs, atol=0.05)


def test_ties_and_broken_scores_never_count_as_right():
    scores = torch.tensor([[0.9, 0.1, 0.0], [0.5, 0.5, 0.0], [math.nan] * 3])
    assert ranks(scores, torch.tensor([0, 0, 0])).tolist() == [1, 2, 3]


def test_the_baseline_has_nothing_frozen():
    assert all(parameter.requires_grad for parameter in TwoStream(VARIANTS["baseline"], 3).parameters())


def test_gr_rnn_moves_a_word_about_its_frame_without_losing_any():
    word = fit_word(draw_word(0, "wide enough", 0))
    placed = Frames([word], CPU).place(torch.zeros(20, dtype=torch.long), anywhere=True)[:, 0].numpy()
    tops = [frame.any(axis=1).argmax() for frame in placed]
    assert len(set(tops)) > 3
    for top, frame in zip(tops, placed, strict=True):
        assert frame[top : top + len(word)].sum() == pytest.approx(word.sum() / 255, rel=1e-4)


def test_pretraining_writes_a_stream_that_the_combined_network_takes(tmp_path):
    characters = [
        Character(f"alphabet {hand}", tuple(draw_word(hand, letter, drawer) for drawer in range(2)))
        for hand in range(2)
        for letter in "aks"
    ]
    history = pretrain_stream(characters, tmp_path, tmp_path / "stream.safetensors", Schedule(2, 8, 8, 2e-3))
    assert history[1]["loss"] < history[0]["loss"]
    stream = TwoStream(VARIANTS["combined"], 2).streams[1]
    load_weights(tmp_path / "stream.safetensors", stream, STREAM_KIND)
    assert stream[0][1].num_batches_tracked == 16
