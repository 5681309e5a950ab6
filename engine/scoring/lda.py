"""Linear discriminant analysis that discounts the word and the capture, and keeps the hand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array
from engine.nets.runtime import CHANNELS
from engine.scoring.embeddings import CAPTURE_DIMENSIONS, DIMENSIONS, Projection
from engine.scoring.sittings import Sitting

# All were chosen on development writers. The neck has learnt its training writers by heart, so they vary
# less in it than new writers will.
RIDGE, NECK_RIDGE = 0.3, 1.0
# What a capture does to every word of a page never averages out, so it counts so many times. Only its
# strongest effects stand out from the noise of a page's few words.
CAPTURE, EFFECTS = 4, 20
# This share of all variation counts as a writer's own. It caps the few directions that tell scripts and
# archives apart, which would otherwise outweigh the hand.
SHARED = 0.15


@dataclass(frozen=True, eq=False)
class Moments:
    """Sums over some sittings, which add up over data sets. Each of `scatters` has its own count."""

    total: Array
    scatters: Array
    """(3, channels, channels): of words, of words about their writer, and of what captures do to pages."""
    counts: Array

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.total + other.total, self.scatters + other.scatters, self.counts + other.counts)


def moments(sittings: Sequence[Sitting]) -> Moments:
    writers = defaultdict(list)
    for sitting in sittings:
        writers[sitting.writer].append(sitting)
    channels = sum(CHANNELS)
    words = [
        np.vstack([one.features.reshape(-1, channels) for one in own], dtype="f4") for own in writers.values()
    ]
    captures = np.array([np.diff(one.features.mean(axis=1, dtype="f4"), axis=0)[0] for one in sittings])
    rows = np.vstack(words), np.vstack([own - own.mean(axis=0) for own in words]), captures
    return Moments(
        rows[0].sum(0, float), np.array([r.T @ r for r in rows], float), np.array([*map(len, rows)])
    )


def fit_projection(sums: Moments) -> Projection:
    """The most telling dimension comes first."""
    from scipy.linalg import eigh

    centre = sums.total / sums.counts[0]
    total, within, capture = sums.scatters / sums.counts[:, None, None]
    total -= np.outer(centre, centre)
    ridges = np.where(np.arange(len(within)) < sum(CHANNELS[:-1]), RIDGE, NECK_RIDGE)
    within += np.diag(ridges * within.trace() / len(within) + 1e-12)
    sizes, machines = eigh(capture, within, subset_by_index=(len(within) - EFFECTS, len(within) - 1))
    lasting = within @ machines * np.sqrt(CAPTURE * sizes.clip(0))
    hands = eigh(total, within + lasting @ lasting.T + SHARED * total)[1]
    matrix = np.hstack([hands[:, ::-1][:, :DIMENSIONS], machines[:, -CAPTURE_DIMENSIONS:]])
    return Projection(centre.astype(np.float32), np.asfortranarray(matrix, np.float32))
