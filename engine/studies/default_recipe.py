"""The default model's recipes as methods in a study."""

from pathlib import Path

import torch

from engine.progress import Progress
from engine.studies.corpus import Corpus, Part
from engine.training.presets import Preset


def recipe_settings(recipe: str, preset: Preset) -> object:
    from engine.studies.closed_set import RECIPES

    return RECIPES[recipe]


def recipe_scores(
    recipe: str, preset: Preset, corpus: Corpus, part: Part, folder: Path, progress: Progress
) -> torch.Tensor:
    from engine.studies.closed_set import closed_set_scores

    words = corpus.inks("fit") + corpus.inks("validation")
    writers = [sample.writer for sample in corpus.split.fit + corpus.split.validation]
    return torch.from_numpy(closed_set_scores(recipe, words, writers, corpus.inks(part), folder, progress))
