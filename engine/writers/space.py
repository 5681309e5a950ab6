"""The space in which hands are compared, where one writer's words vary alike in every direction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, dots
from engine.nets.runtime import CHANNELS

# Chosen on development writers, as are the constants of `ranking`. The neck has learnt its training
# writers by heart, so they vary less in it than new writers will.
RIDGE, NECK_RIDGE = 0.03, 0.3
# This share of all variation counts as a writer's own. It caps the few directions that tell scripts and
# scanners apart, which would otherwise outweigh the hand.
SHARED = 0.15
# Hands differ mostly in this many leading dimensions. The rest hold little but a word's own noise.
LEADING = 256
# That noise has a variance which falls with this power of a word's amount, and this share of it is
# common to all the words of an ordinary hand.
SETTLING, LASTING = 0.4, 0.06


@dataclass(frozen=True, eq=False)
class Space:
    """`centre` (channels,) and `projection` (channels, dimensions), the most telling dimension first."""

    centre: Array
    projection: Array

    def vectors(self, features: Array, amounts: Array) -> Array:
        """(words, dimensions + 1): each word's coordinates, and last its amount."""
        return np.column_stack([dots(features - self.centre, self.projection.T), amounts])


def fit_space(features: Array, writers: Sequence[str]) -> Space:
    """Linear discriminant analysis that keeps every direction: new writers differ in new ways."""
    centre = features.mean(axis=0)
    _, labels, counts = np.unique(writers, return_inverse=True, return_counts=True)
    means = np.zeros((len(counts), len(centre)))
    np.add.at(means, labels, features)
    within = np.cov(features - (means / counts[:, None])[labels], rowvar=False)
    total = np.cov(features, rowvar=False)
    ridges = np.where(np.arange(len(within)) < sum(CHANNELS[:-1]), RIDGE, NECK_RIDGE)
    within += SHARED * total + np.diag(ridges * within.trace() / len(within))
    whiten = np.linalg.inv(np.linalg.cholesky(within)).T
    _, axes = np.linalg.eigh(whiten.T @ total @ whiten)
    return Space(centre, np.asfortranarray(whiten @ axes[:, ::-1], np.float32))


def coordinates(vectors: Array) -> Array:
    """At one length, which leaves each dimension a variance of about 1."""
    return directions(vectors) * float(np.sqrt(vectors.shape[-1] - 1))


def amounts(vectors: Array) -> Array:
    """How much writing each vector stands for, in typical words."""
    return vectors[..., -1]


def weights(vectors: Array) -> Array:
    """Each word's say in its hand. A long word says more, though not in proportion."""
    roots = np.sqrt(amounts(vectors))
    return np.asarray(roots / roots.sum())


def hand(vectors: Array) -> Array:
    """(dimensions + 1,): the vector of several words together."""
    return np.append(weights(vectors) @ coordinates(vectors), amounts(vectors).sum())


def directions(vectors: Array) -> Array:
    """The coordinates at unit length, whose dot products are cosines."""
    return unit(vectors[..., :-1])


def oddness(vectors: Array) -> float:
    """How far these words lie, together, in the directions where ordinary hands do not differ.

    Print, scribbles and unfamiliar scripts lie far. The scale is the same for any number of words.
    """
    share = weights(vectors)
    noise = share**2 @ amounts(vectors).clip(0.2, 2) ** -SETTLING
    return float(np.linalg.norm(share @ vectors[:, LEADING:-1]) / np.sqrt(noise + LASTING))


def oddities(hands: Array) -> Array:
    """The direction in which each hand is odd, which two hands in one unfamiliar script share."""
    return unit(hands[..., LEADING:-1])


def unit(points: Array) -> Array:
    return np.asarray(points / np.sqrt(np.vecdot(points, points) + 1e-12)[..., None])
