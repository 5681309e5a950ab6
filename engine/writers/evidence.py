"""Why a writer was named: each fragment's support for them, and their closest words."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.arrays import Array, Ink
from engine.nets.sizes import CELL
from engine.parallel import in_parallel
from engine.scoring.embeddings import template
from engine.scoring.features import hellinger
from engine.scoring.index import RIVALS, Index
from engine.scoring.model import Model

# Blue and orange from Okabe and Ito's palette, which the colour-blind can tell apart.
FOR, AGAINST = (0, 114, 178), (230, 159, 0)
# The lead in cosine at which a fragment is drawn at three quarters of full strength.
STRONG = 0.1


def support_map(model: Model, index: Index, ink: Ink, writer: str) -> Array:
    """In the ink's shape, from -1 to 1: whether each part is more like this writer than like the rivals."""
    word = model.extractor.feature_map(ink)
    # A fragment is read with its neighbours: about a letter, the least that has a style.
    weighted = np.moveaxis(word.cells * word.weights, 0, -1)
    rows, columns = (np.exp(-(np.subtract.outer(*[np.arange(n)] * 2) ** 2) / 1.5) for n in word.weights.shape)
    pooled = columns @ np.tensordot(rows, weighted, 1)
    features = hellinger(pooled.reshape(-1, len(word.cells)).astype(np.float32))
    fragments = model.backend.projection(features, np.ones(len(features)))["vector"]

    others = {name: one.vector for name, one in index.templates().items()}
    own = others.pop(writer)
    rivals = np.stack(list(others.values())) if others else model.backend.scorer.cohort
    nearest = rivals[np.argsort(rivals @ (word.weights.ravel() @ fragments))[-RIVALS:]]
    support = np.tanh(fragments @ (own - nearest.mean(axis=0)) / STRONG).reshape(word.weights.shape)
    on_canvas = cv2.resize(support, None, fx=CELL, fy=CELL, interpolation=cv2.INTER_CUBIC)
    return np.asarray(cv2.resize(on_canvas[word.where], ink.shape[::-1]).clip(-1, 1))


def painted(model: Model, index: Index, inks: Sequence[Ink], writer: str) -> list[Array]:
    """Each word with its support for the writer."""
    return list(in_parallel(lambda ink: paint(ink, support_map(model, index, ink, writer)), inks))


def paint(ink: Ink, support: Array) -> Array:
    """The word in RGB on a margin, with its support as a glow around the strokes."""
    reach = max(1, len(ink) // 14)
    ink, support = np.pad(ink, 2 * reach), np.pad(support, 2 * reach, "edge")
    near = cv2.GaussianBlur(ink, (0, 0), reach).astype(np.float32)
    glow = 0.75 * np.abs(support) * (2.5 * near / max(1.0, float(near.max()))).clip(0, 1)
    paper = 255 + glow[..., None] * (np.where(support[..., None] > 0, FOR, AGAINST) - 255)
    return np.asarray(paper * (1 - 0.9 / 255 * ink[..., None]), np.uint8)


def closest(vectors: Array, known: Array, count: int) -> Array:
    """The places among `known` of the words most like these, best first."""
    return np.argsort(-(known["vector"] @ template(vectors).vector), kind="stable")[:count]
