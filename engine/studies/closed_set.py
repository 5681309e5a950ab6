"""The default model's recipe on the closed-set protocol. These weights serve the studies only."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.arrays import Array, Ink
from engine.ink.captures import recaptured
from engine.nets.runtime import GRAPH
from engine.progress import Progress, silent
from engine.scoring.embeddings import template
from engine.scoring.features import Extractor
from engine.scoring.index import Adaptation
from engine.scoring.lda import fit_projection, moments
from engine.scoring.sittings import Sitting
from engine.training.corpus import Labelled
from engine.training.encoder import DEFAULT, Recipe, train_encoder
from engine.training.loop import Schedule
from engine.training.presets import Preset

# For one scanner only: it trusts the resolution, and learns the pen along with the hand.
BEST = replace(DEFAULT, size=47, spoilt=0, fixed_scale=True, twins=False)
# With no number of steps, an epoch is one pass over the words, however many there are.
PASSES = Schedule(epochs=24, steps=0, batch=32, rate=1.2e-3, decay=0.05)

RECIPES = {
    "default": DEFAULT,
    "best": replace(BEST, schedule=replace(DEFAULT.schedule, steps=650)),
    "reduced": replace(DEFAULT, schedule=PASSES, twins=False, glimpses=0),
    "reduced-best": replace(BEST, schedule=replace(PASSES, epochs=12), window=(112, 224), glimpses=0),
    "small": replace(DEFAULT, schedule=replace(PASSES, epochs=8), twins=False, glimpses=0),
}


def recipe_under(preset: Preset, name: str) -> Recipe:
    """The named recipe, with the preset's seed and any number of epochs that a user has set."""
    schedule = RECIPES[name].schedule
    epochs = preset.recipe_epochs or schedule.epochs
    return replace(RECIPES[name], schedule=replace(schedule, epochs=epochs, seed=preset.seed))


def closed_set_scores(
    recipe: Recipe,
    words: Sequence[Ink],
    writers: Sequence[str],
    asked: Sequence[Ink],
    folder: Path,
    progress: Progress = silent,
) -> Array:
    """(asked, writers in sorted order): train on the words, enrol them, and rank by two cosines."""
    if not (folder / GRAPH).exists():
        steps = recipe.schedule.steps or math.ceil(len(words) / recipe.schedule.batch)
        counted = replace(recipe, schedule=replace(recipe.schedule, steps=steps))
        train_encoder(counted, Labelled(words, writers), None, folder, progress)
    extractor = Extractor(folder)
    clean, amounts = extractor.features(words, augmented=True)
    spoilt = (
        extractor.features(list(map(recaptured, words, range(len(words)))))[0] if recipe.spoilt else clean
    )
    names, labels = np.unique(writers, return_inverse=True)
    own = {name: labels == label for label, name in enumerate(names.tolist())}
    views, both = np.stack([clean, spoilt]), np.stack([amounts, amounts])
    projection = fit_projection(
        moments([Sitting(n, False, 0, views[:, at], both[:, at]) for n, at in own.items()])
    )
    gallery = Adaptation({name: template(projection(clean[at], amounts[at])) for name, at in own.items()})
    # A writer who is not on a word's shortlist comes after all who are.
    scores = np.tile(np.linspace(-3, -4, len(names)), (len(asked), 1))
    found = gallery.candidates(
        [*map(template, projection(*extractor.features(asked, augmented=True))[:, None])]
    )
    np.put_along_axis(scores, names.searchsorted(found.writers), found.adapted + found.nearest, 1)
    return scores
