import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from engine.data.samples import Sample
from engine.data.synthetic import WORDS, draw_word
from engine.nets.encoder import Encoder
from engine.nets.runtime import KIND, WEIGHTS, Runtime
from engine.nets.weights import load_weights
from engine.places import ARTIFACTS
from engine.scoring.model import Model
from engine.training.augment import TWINS, Pack, make_twins
from engine.training.corpus import samples_for, writer_roles
from engine.training.encoder import MARGIN, SCALE, SMOOTHING, draw_fragments, writer_loss
from engine.writers.gallery import Gallery


def test_the_loss_is_that_of_a_plain_loop():
    torch.manual_seed(0)
    word, fragments = torch.rand(3, 5), torch.rand(3, 4, 5)
    shares, labels = torch.rand(3, 4).softmax(1), torch.tensor([4, 0, 2])

    def smoothed(cosines, label, margin):
        logs = torch.stack([SCALE * (c - margin * (k == label)) for k, c in enumerate(cosines)]).log_softmax(
            0
        )
        return -sum((SMOOTHING / 5 + (1 - SMOOTHING) * (k == label)) * log for k, log in enumerate(logs))

    expected = sum(
        smoothed(word[n], label, MARGIN)
        + sum(shares[n, f] * smoothed(fragments[n, f], label, 0) for f in range(4))
        for n, label in enumerate(labels.tolist())
    )
    assert writer_loss(word, fragments, shares, labels).item() == pytest.approx(expected.item() / 3, rel=1e-5)


def test_drawn_fragments_weigh_on_average_what_all_do():
    torch.manual_seed(0)
    shares = torch.tensor([[0.0, 0.55, 0.05, 0.0, 0.4, 0.0], [0.0] * 6])
    cells, weights = draw_fragments(torch.eye(6).expand(4000, 6, 6), shares.repeat(2000, 1))
    drawn = (cells * weights[..., None]).sum(1).view(2000, 2, 6)
    torch.testing.assert_close(drawn.mean(0), shares, atol=0.01, rtol=0)
    assert (drawn - shares).abs().max() < 1 / 6


def test_a_window_holds_its_own_word_and_nothing_of_its_neighbours():
    random = np.random.default_rng(0)
    words = [random.integers(1, 256, shape, np.uint8) for shape in ((6, 30), (4, 10), (20, 8))]
    window = Pack(words, torch.device("cpu")).windows(torch.tensor([1]), 16, 32, jitter=False)[0, 0]
    np.testing.assert_allclose(255 * window, np.pad(words[1], ((6, 6), (11, 11))), atol=0.3)


def test_each_twin_is_its_own_reflection():
    torch.manual_seed(0)
    windows = torch.rand(200, 1, 2, 3)
    turned, twins = make_twins(windows)
    assert set(twins.tolist()) == set(range(TWINS))
    for window, made, twin in zip(windows, turned, twins, strict=True):
        assert torch.equal(made, window.flip([[], [2], [1], [1, 2]][twin]))


def test_the_runtime_computes_what_torch_does():
    encoder = Encoder().eval()
    load_weights(ARTIFACTS / "encoder" / WEIGHTS, encoder, KIND)
    canvas = ~draw_word(0, "runtime", 0)[:48, :112]
    expected = encoder(torch.from_numpy(canvas)[None, None] / 255)[0].detach()
    np.testing.assert_allclose(Runtime(ARTIFACTS / "encoder").cells(canvas, True), expected, atol=1e-3)


def test_an_unseen_writer_is_only_ever_tested():
    samples = [
        Sample(f"{w}{p}", f"w{w}", f"{w}{p}", None, "train", w < 3, b"")
        for w in range(15)
        for p in range(1 + w % 2)
    ]
    roles = writer_roles(samples, development=0.25, held_out=0)
    assert {writer for writer, role in roles.items() if role == "test"} == {"w0", "w1", "w2"}
    assert [int(writer[1:]) % 2 for writer, role in roles.items() if role == "development"] == [1, 1, 1]


def test_no_real_writer_has_two_roles_across_the_iam_sets(shared, monkeypatch):
    monkeypatch.setenv("INKTRACE_DATA", str(shared / "data"))
    trained = {one.writer for name in ("iam-words", "iam-lines") for one in samples_for("training", name)}
    others = [{one.writer for one in samples_for(role, "iam-words")} for role in ("development", "test")]
    assert len(trained | others[0] | others[1]) == len(trained) + len(others[0]) + 50


def hands_in(folder, count):
    for hand in range(count):
        (own := folder / f"hand{hand}").mkdir(parents=True)
        for number, text in enumerate(WORDS[:6]):
            Image.fromarray(draw_word(hand, text, number)).save(own / f"{number}.png")
    return folder


def test_tuning_shows_before_and_after_on_writers_that_it_held_out(tmp_path):
    command = [
        sys.executable,
        "-m",
        "engine",
        "train",
        "tune",
        hands_in(tmp_path / "hands", 12),
        "--passes",
        "2",
    ]
    run = subprocess.run([*command, "--json"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    result = json.loads(run.stdout)
    assert result["held_out"] >= 2 and result["after"] != result["before"]
    assert result["after"]["top1"] > 0.8 and result["after"]["cllr_half"] < 0.7
    assert "recalibrated" in Model(Path(result["model"])).backend.population


def test_a_model_trained_on_a_folder_of_writers_identifies_them(tmp_path, monkeypatch):
    hands_in(tmp_path / "hands", 12)
    options = ["--epochs", "2", "--steps", "2", "--batch", "8", "--from-scratch", "--json"]
    run = subprocess.run(
        [sys.executable, "-m", "engine", "train", "--data", tmp_path / "hands", *options],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr

    shipped = Gallery.open()
    for hand in (0, 5):
        shipped.enrol(f"hand{hand}", tmp_path / "hands" / f"hand{hand}")
    monkeypatch.setenv("INKTRACE_MODEL", json.loads(run.stdout)["model"])
    trained = Gallery.open()
    assert trained.model.hash != shipped.model.hash
    assert trained.identify(tmp_path / "hands" / "hand5" / "0.png").ranking[0].writer == "hand5"
