"""The default model's recipe on the closed-set protocol. These weights serve the studies only."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.arrays import Array, Ink
from engine.nets.runtime import GRAPH
from engine.progress import Progress, silent
from engine.training.encoder import DEFAULT, Labelled, train_encoder
from engine.writers.features import Reader, photographed
from engine.writers.ranking import Roster
from engine.writers.space import fit_space

RECIPES = {
    "default": DEFAULT,
    # For one scanner only: it trusts the resolution, and learns the pen along with the hand.
    "best": replace(
        DEFAULT,
        schedule=replace(DEFAULT.schedule, epochs=15, rate=3e-3),
        size=47,
        window=(112, 224),
        spoilt=0,
        fixed_scale=True,
    ),
    "reduced": replace(DEFAULT, schedule=replace(DEFAULT.schedule, epochs=10, steps=100, batch=64)),
    "small": replace(DEFAULT, schedule=replace(DEFAULT.schedule, epochs=4, steps=40, batch=32)),
}


def closed_set_scores(
    recipe: str,
    words: Sequence[Ink],
    writers: Sequence[str],
    asked: Sequence[Ink],
    folder: Path,
    progress: Progress = silent,
    seed: int = 0,
) -> Array:
    """(asked, writers in sorted order): train on the words, enrol them, and rank as the product does."""
    if not (folder / GRAPH).exists():
        seeded = replace(RECIPES[recipe], schedule=replace(RECIPES[recipe].schedule, seed=seed))
        train_encoder(seeded, Labelled(words, writers), None, folder, progress)
    reader = Reader(folder)
    clean, amounts = reader.features(words)
    views = [clean, reader.features(photographed(words))[0]] if RECIPES[recipe].spoilt else [clean]
    space = fit_space(np.concatenate(views), list(writers) * len(views))
    known = space.vectors(np.mean(views, axis=0), amounts)
    names, labels = np.unique(writers, return_inverse=True)
    roster = Roster()
    for label, name in enumerate(names.tolist()):
        roster.put(name, [known[labels == label]])
    # A writer who is not on a word's shortlist comes after all who are.
    scores = np.tile(np.linspace(-2, -3, len(names)), (len(asked), 1))
    for row, vector in zip(scores, space.vectors(*reader.features(asked)), strict=True):
        shortlist = roster.shortlist(vector[None])
        row[names.searchsorted(shortlist.writers)] = shortlist.scores
    return scores
