"""The paper's network at work on a word: who wrote each fragment, and where the network looks."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import map_coordinates
from scipy.special import softmax

from engine.arrays import Array, Ink
from engine.ink.fragments import Fragments, find_fragments
from engine.nets.runtime import most_threads, open_session, read_tensors
from engine.nets.sizes import FRAGMENT
from engine.nets.variants import GRAPHS, KIND

# Bounds the memory that a word of many fragments takes.
BATCH = 64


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
        tensors, metadata = read_tensors(weights, KIND)
        self.writers: list[str] = json.loads(metadata["writers"])
        # Attention that was trained before it had a scale, as in `SelfAttention`.
        scales = {name.replace("gamma", "scale"): np.ones(()) for name in tensors if name.endswith("gamma")}
        graph = (GRAPHS / f"{metadata['variant']}.onnx").read_bytes()
        self._session = open_session(graph, scales | tensors, most_threads())
        self._weight, self._bias = tensors["classifier.1.weight"], tensors["classifier.1.bias"]

    def vote(self, inks: Sequence[Ink]) -> Vote:
        return Vote(self.writers, [self.score(find_fragments(ink)) for ink in inks])

    def maps(self, pictures: Array) -> Array:
        """`TwoStream.maps`, of pictures (fragments, FRAGMENT, FRAGMENT) with ink from 0 to 255."""
        batches = np.split(pictures[:, None] / 255, range(BATCH, len(pictures), BATCH))
        return np.concatenate([self._session.run(None, {"ink": batch})[0] for batch in batches])

    def score(self, word: Fragments) -> ScoredWord:
        pictures = cut_fragments(word)
        logits = self.maps(pictures).mean(axis=(2, 3)) @ self._weight.T + self._bias
        return ScoredWord(word, softmax(logits, axis=1), pictures.round().astype(np.uint8))

    def heat_map(self, word: Fragments) -> Array:
        """The word's shape, 0 to 1: the last convolution's mean activation, laid back on it (Figure 9)."""
        maps = self.maps(cut_fragments(word)).mean(axis=1)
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


def cut_fragments(word: Fragments) -> Array:
    """(fragments, FRAGMENT, FRAGMENT) in single precision, sampled as `Sheet.cut` does for training."""
    x, y, side = word.windows.T[..., None, None]
    steps = (np.arange(FRAGMENT) + 0.5) / FRAGMENT - 0.5
    places = np.broadcast_arrays(y + side * steps[:, None], x + side * steps)
    return np.asarray(map_coordinates(word.ink, places, np.float32, order=1, mode="grid-constant"))
