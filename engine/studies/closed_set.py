"""The default model's recipe on the closed-set protocol. These weights serve the studies only."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.arrays import Array, Ink
from engine.nets.runtime import GRAPH
from engine.progress import Progress, silent
from engine.training.encoder import DEFAULT, Labelled, Recipe, train_encoder
from engine.training.loop import Schedule
from engine.training.presets import Preset
from engine.writers.answer import TOGETHER
from engine.writers.features import Reader, photographed
from engine.writers.ranking import Roster
from engine.writers.space import fit_space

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
    """(asked, writers in sorted order): train on the words, enrol them, and rank as the product does."""
    if not (folder / GRAPH).exists():
        steps = recipe.schedule.steps or math.ceil(len(words) / recipe.schedule.batch)
        counted = replace(recipe, schedule=replace(recipe.schedule, steps=steps))
        train_encoder(counted, Labelled(words, writers), None, folder, progress)
    reader = Reader(folder)
    clean, amounts = reader.features(words, "close")
    views = [clean, reader.features(photographed(words))[0]] if recipe.spoilt else [clean]
    space = fit_space(np.concatenate(views), list(writers) * len(views))
    known = space.vectors(np.mean(views, axis=0), amounts)
    names, labels = np.unique(writers, return_inverse=True)
    roster = Roster()
    for label, name in enumerate(names.tolist()):
        roster.put(name, [known[labels == label]])
    # A writer who is not on a word's shortlist comes after all who are.
    scores = np.tile(np.linspace(-2, -3, len(names)), (len(asked), 1))
    vectors = space.vectors(*reader.features(asked, "close"))
    for some in (slice(start, start + TOGETHER) for start in range(0, len(asked), TOGETHER)):
        lists = roster.shortlists([*vectors[some, None]])
        np.put_along_axis(scores[some], names.searchsorted(lists.writers), lists.scores, 1)
    return scores
