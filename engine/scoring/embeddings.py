"""From features to embeddings, and from the embeddings of one hand's words to a template."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, dots
from engine.scoring.copies import SHAPE, sameness

# An embedding's first numbers show the hand. The others are what those leave out: the pen and the machine.
DIMENSIONS, CAPTURE_DIMENSIONS = 768, 8
# Hands differ mostly in this many leading dimensions.
LEADING = 256
EMBEDDING = np.dtype(
    [
        ("vector", "<f4", DIMENSIONS),
        ("length", "<f4"),
        ("capture", "<f4", CAPTURE_DIMENSIONS),
        ("amount", "<f4"),
        ("shape", "<f4", SHAPE),
    ]
)
"""One word. `vector` is at unit length, and had `length`. `amount` is its ink, in typical words."""

# Evidence has stopped growing long before this many words.
MOST_WORDS = 1000


@dataclass(frozen=True, eq=False)
class Projection:
    """`centre` (channels,) and `matrix` (channels, DIMENSIONS + CAPTURE_DIMENSIONS)."""

    centre: Array
    matrix: Array

    def __call__(self, features: Array, amounts: Array) -> Array:
        """(words,) of `EMBEDDING`, with no `shape` yet, from (words, channels) and (words,)."""
        points, words = dots(features - self.centre, self.matrix.T), np.zeros(len(features), EMBEDDING)
        hands, words["capture"], words["amount"] = points[:, :DIMENSIONS], points[:, DIMENSIONS:], amounts
        words["vector"], words["length"] = unit(hands), np.sqrt(np.vecdot(hands, hands) / DIMENSIONS + 1e-12)
        return words


@dataclass(frozen=True, eq=False)
class Template:
    """One hand's writing: the mean of its embeddings, with that mean's squared error as `noise`.

    `words` (words, DIMENSIONS) have `shares` that sum to 1, the largest first.
    """

    vector: Array
    length: float
    noise: float
    capture: Array
    amount: float
    words: Array
    shares: Array


def template(embeddings: Array) -> Template:
    """A long word says more, though not in proportion. Copies of a word share what one would have."""
    words = embeddings[:: -(-len(embeddings) // MOST_WORDS)]
    copies = sameness(words["shape"], words["shape"]).sum(axis=1).clip(1)
    shares = np.sqrt(words["amount"]) / copies
    shares /= shares.sum()
    mean, length = shares @ words["vector"], np.exp(shares @ np.log(words["length"]))
    order = np.argsort(-shares, kind="stable")
    return Template(
        vector=unit(mean),
        length=float(length * np.linalg.norm(mean)),
        noise=float(length**2 * (shares**2 @ copies)),
        capture=shares @ words["capture"],
        amount=float((words["amount"] / copies).sum()),
        words=words["vector"][order],
        shares=shares[order],
    )


def unit(points: Array) -> Array:
    return np.asarray(points / np.sqrt(np.vecdot(points, points) + 1e-12)[..., None])
