"""Trains both methods' networks, and writes the files that the atlas reads."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from engine.arrays import Array
from engine.data.numerals import DIGITS, DigitSet, Source, read_handwritten
from engine.data.omniglot import read_background
from engine.data.typeset import STAND_INS, read_typeset
from engine.ink.glyphs import clean_glyphs, paper_glyph
from engine.nets.siamese import GlyphEncoder, KochNetwork
from engine.nets.weights import save_weights
from engine.numerals.embedding import KIND, embed, embed_script, load_encoder
from engine.numerals.portraits import mean_glyphs
from engine.outputs import replacing
from engine.progress import Progress, silent
from engine.training.device import on_device, pick_device
from engine.training.loop import Schedule, train
from engine.training.siamese import KochTask, PairTask

ENCODER = Schedule(epochs=8, steps=500, batch=192, rate=3e-3, decay=0.05)
# One encoder is trained at each inverse temperature. The held-out alphabets choose between them.
SCALES = (8.0, 16.0)
# Plain Adam, and short: the paper stops early on purpose (section VI-D), but gives no settings.
KOCH = Schedule(epochs=10, steps=50, batch=64, rate=6e-5, policy="constant")
# The paper's figure 5 trains on both. The first one's network makes the matrix.
KOCH_SOURCES = ("bangla-numtadb", "telugu-cmaterdb")
# Each block of Koch scores is kept as the means of this many equally likely slices.
SLICES = 32

Sets = dict[Source, DigitSet]


def atlas_sets(typeset: Path) -> Sets:
    """The handwritten sources, and typeset stand-ins for the paper's scripts that they lack."""
    rendered = read_typeset(typeset)
    return read_handwritten() | {
        source: rendered[source] for source in rendered if source.language in STAND_INS
    }


def train_encoder(out: Path, runs: Path, schedule: Schedule = ENCODER, progress: Progress = silent) -> None:
    """Write `encoder.safetensors`, trained on Omniglot's background alphabets."""
    characters = read_background()
    drawings = np.stack([clean_glyphs(character.drawings) for character in characters])
    alphabets = [character.alphabet for character in characters]
    networks, accuracies = {}, {}
    for scale in SCALES:
        torch.manual_seed(schedule.seed)
        networks[scale] = on_device(GlyphEncoder(), pick_device())
        task = PairTask(networks[scale], drawings, alphabets, scale)
        accuracies[scale] = train(task, schedule, runs / f"encoder-{scale:g}", progress)[-1]["accuracy"]
    best = max(SCALES, key=accuracies.__getitem__)
    recipe = asdict(schedule) | {"scale": best, "held_out_accuracy_by_scale": accuracies}
    save_weights(out / "encoder.safetensors", networks[best], {"kind": KIND, "recipe": json.dumps(recipe)})


def write_default(sets: Sets, out: Path, progress: Progress = silent) -> None:
    """Write `default.npz`: every image's vector under the encoder in `out`, and the mean glyphs."""
    encoder = load_encoder(out / "encoder.safetensors")
    scripts = []
    for source, digit_set in sets.items():
        scripts.append(embed_script(source, digit_set, encoder))
        progress(len(scripts), len(sets))
    _save(
        out / "default.npz",
        sources=_described(sets),
        counts=[script.counts for script in scripts],
        glyphs=[script.glyphs for script in scripts],
        vectors=np.concatenate([script.rows for script in scripts]),
    )


def write_paper(
    sets: Sets, out: Path, runs: Path, schedule: Schedule = KOCH, progress: Progress = silent
) -> None:
    """Train Koch's network, and write `paper.npz`: its loss curves, and its scores for every pair."""
    glyphs = {source.id: np.stack([paper_glyph(grey) for grey in sets[source].pictures]) for source in sets}
    digits = {source.id: np.array(sets[source].digits) for source in sets}
    networks, curves = [], {}
    for name in KOCH_SOURCES:
        torch.manual_seed(schedule.seed)
        networks.append(KochNetwork())
        fewest = np.bincount(digits[name]).min()
        by_digit = np.stack([glyphs[name][digits[name] == digit][:fewest] for digit in DIGITS])
        curves[name] = train(KochTask(networks[-1], by_digit), schedule, runs / f"koch-{name}", progress)

    def twin(ink: Array) -> Array:
        return np.asarray(networks[0].twin(torch.from_numpy(ink).to(pick_device())).numpy(force=True))

    features = {name: embed(twin, glyphs[name]) for name in glyphs}
    means, slices, rows = score_pairs(networks[0], list(features.values()), list(digits.values()))
    out.mkdir(parents=True, exist_ok=True)
    _save(
        out / "paper.npz",
        sources=_described(sets),
        counts=[np.bincount(values, minlength=len(DIGITS)) for values in digits.values()],
        glyphs=[mean_glyphs(glyphs[name], digits[name]) for name in glyphs],
        curves=json.dumps(curves),
        means=means,
        slices=slices.astype(np.float16),
        rows=np.round(255 * rows).astype(np.uint8),
    )


@torch.no_grad()
def score_pairs(
    network: KochNetwork, features: list[Array], digits: list[Array]
) -> tuple[Array, Array, Array]:
    """Score every pair of images of one digit, and keep what the atlas needs of the scores.

    Takes each source's (images, 4096) features and (images,) digits. Returns the (10, sources, sources)
    mean scores; their distributions as (10, sources, sources, SLICES), above the diagonal only; and each
    image's mean score against each source, as (images, sources).
    """
    count = len(features)
    source_of = np.repeat(np.arange(count), [len(values) for values in digits])
    digit_of, stacked = np.concatenate(digits), np.concatenate(features)
    means = np.zeros((len(DIGITS), count, count), np.float32)
    slices = np.zeros((*means.shape, SLICES), np.float32)
    rows = np.zeros((len(digit_of), count), np.float32)
    for digit in np.unique(digit_of):
        images = np.flatnonzero(digit_of == digit)
        scores = (
            network.every_pair(torch.from_numpy(stacked[images]).to(network.head.bias.device)).cpu().numpy()
        )
        members = {source: source_of[images] == source for source in np.unique(source_of[images])}
        for second, columns in members.items():
            against = scores[:, columns]
            rows[images, second] = against.mean(1)
            for first, own in members.items():
                means[digit, first, second] = against[own].mean()
                if first < second:
                    slices[digit, first, second] = _slice_means(against[own])
    return means, slices, rows


def _slice_means(scores: Array) -> Array:
    """The means of SLICES equal parts of the sorted scores, whose own mean is that of all the scores."""
    running = np.concatenate([[0], np.sort(scores, axis=None).cumsum(dtype=float)])
    edges = np.interp(np.linspace(0, scores.size, SLICES + 1), np.arange(scores.size + 1), running)
    return np.asarray(np.diff(edges) * SLICES / scores.size)


def _save(path: Path, **arrays: Any) -> None:
    with replacing(path) as file:
        np.savez_compressed(file, **arrays)


def _described(sets: Sets) -> str:
    return json.dumps([asdict(source) for source in sets])
