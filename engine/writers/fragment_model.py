"""The paper's network at work on a word: who wrote each fragment, and where the network looks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch

from engine.arrays import Array, Ink
from engine.ink.fragments import Fragments, find_fragments
from engine.training.sheet import Sheet
from engine.training.two_stream import load_two_stream

CPU = torch.device("cpu")


@dataclass(frozen=True)
class ScoredWord:
    """`probabilities` (fragments, writers), and `pictures` (fragments, side, side): what the network saw."""

    fragments: Fragments
    probabilities: Array
    pictures: Ink


@dataclass(frozen=True)
class Vote:
    writers: list[str]
    words: list[ScoredWord]

    def ranking(self) -> list[tuple[str, float]]:
        """Best first: each word's mean over its fragments (equation 6), averaged over the words."""
        scores = np.mean([word.probabilities.mean(axis=0) for word in self.words], axis=0)
        return [(self.writers[index], float(scores[index])) for index in np.argsort(-scores)]


class FragmentModel:
    """It knows only the writers that it was trained on, and always names one of them."""

    def __init__(self, weights: Path) -> None:
        self.network, self.writers = load_two_stream(weights, CPU)

    def vote(self, inks: Sequence[Ink]) -> Vote:
        return Vote(self.writers, [self.score(find_fragments(ink)) for ink in inks])

    def score(self, word: Fragments) -> ScoredWord:
        sheet = Sheet([word], CPU)
        probabilities = torch.cat(list(sheet.through(self.network))).softmax(dim=1)
        pictures = sheet.cut(torch.arange(len(word.windows)))[:, 0] * 255
        return ScoredWord(word, probabilities.numpy(), pictures.round().byte().numpy())

    def heat_map(self, word: Fragments) -> Array:
        """The word's shape, 0 to 1: the last convolution's mean activation, laid back on it (Figure 9)."""
        maps = torch.cat(list(Sheet([word], CPU).through(self.network.maps))).mean(dim=1).numpy()
        margin = int(word.windows[:, 2].max())
        total, cover = np.zeros((2, *np.add(word.ink.shape, 2 * margin)), np.float32)
        for (x, y, side), cells in zip(word.windows.round().astype(int), maps, strict=True):
            top, left = margin + y - side // 2, margin + x - side // 2
            # Fading each window towards its edges hides the seams between them.
            fade = np.outer(np.hanning(side), np.hanning(side))
            total[top : top + side, left : left + side] += fade * cv2.resize(cells, (side, side))
            cover[top : top + side, left : left + side] += fade
        heat: Array = (total / (cover + 0.05))[margin:-margin, margin:-margin]
        return heat / max(float(heat.max()), 1e-9)
