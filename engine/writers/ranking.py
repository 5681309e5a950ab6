"""Rank enrolled hands for some writing: a glance at every hand, then a close look at the likeliest."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import cv2
import numpy as np

from engine.arrays import Array
from engine.writers.space import LEADING, coordinates, hand, oddness, unit, weights

# The close look takes in this many hands, and this many words of each.
SHORTLIST, MOST_WORDS = 24, 128
# The gallery's own variation is learnt from at most so many words, and outweighs the model's beyond so few.
MOST_LEARNT, PRIOR_WORDS = 6000, 1000
# How sharply a word is matched to the nearest enrolled words rather than to all of them.
SHARPNESS = 40


@dataclass(frozen=True, eq=False)
class Known:
    """An enrolled hand: the `hand` of all its words, and the coordinates of some of those `words`."""

    hand: Array
    words: Array
    oddness: float


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The likeliest writers, best first. `scores` lie in -1..1, and `hands` is (writers, dimensions + 1)."""

    writers: list[str]
    scores: Array
    hands: Array
    taught: float
    """From 0 to 1: the gallery's own share in the metric, which draws the scores closer together."""


class Roster:
    """A gallery's hands in memory. A change costs the same however many there are; threads may share it."""

    def __init__(self) -> None:
        self._known: dict[str, Known] = {}
        self._view: _View | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._known)

    def put(self, writer: str, pages: Sequence[Array]) -> None:
        """Set a writer's words, as one array of vectors for each of their samples."""
        vectors = np.concatenate(pages)
        kept = np.sort(np.argsort(-weights(vectors), kind="stable")[:MOST_WORDS])
        with self._lock:
            self._known[writer] = Known(hand(vectors), coordinates(vectors)[kept], oddness(vectors))
            self._view = None

    def drop(self, writer: str) -> None:
        with self._lock:
            self._known.pop(writer, None)
            self._view = None

    def known(self) -> dict[str, Known]:
        with self._lock:
            return dict(self._known)

    def shortlist(self, vectors: Array) -> Shortlist:
        """For the words of one hand, from a roster that is not empty."""
        with self._lock:
            self._view = view = self._view or _View(self._known)
        return view.shortlist(vectors)


class _View:
    """The roster at one moment, with the metric that its own words teach.

    The directions in which an enrolled writer's words differ from each other count for less.
    """

    def __init__(self, known: dict[str, Known]) -> None:
        # An order that owes nothing to the order of enrolment, and that samples a large gallery fairly.
        self._writers = sorted(known, key=lambda writer: sha256(writer.encode()).digest())
        self._known = [known[writer] for writer in self._writers]
        self._glance = unit(np.stack([one.hand[:-1][:LEADING] for one in self._known]))
        learnt = np.searchsorted(np.cumsum([len(one.words) for one in self._known]), MOST_LEARNT) + 1
        spread = np.concatenate([one.words - one.words.mean(axis=0) for one in self._known[:learnt]])
        scatter = spread.T @ spread / PRIOR_WORDS
        covariance = scatter + np.eye(len(scatter), dtype=np.float32)
        # NumPy has no inverse by Cholesky factors, and its general one takes over twice as long.
        self._metric: Array = cv2.invert(covariance, flags=cv2.DECOMP_CHOLESKY)[1]
        self._taught = len(spread) / (len(spread) + PRIOR_WORDS)
        self._lengths: dict[int, Array] = {}

    def shortlist(self, vectors: Array) -> Shortlist:
        share = weights(vectors)
        points = np.vstack([share @ coordinates(vectors), coordinates(vectors)])
        glanced = self._glance @ points[0, :LEADING]
        count = min(SHORTLIST, len(glanced))
        picks = np.argpartition(-glanced, count - 1)[:count].tolist()
        known = [self._known[pick] for pick in picks]
        lengths = self._lengths_of(picks)
        hands = np.stack([one.hand for one in known])

        weighted = points[1:] @ self._metric
        weighted = np.vstack([share @ weighted, weighted])
        weighted /= np.sqrt(np.vecdot(weighted, points) + 1e-12)[:, None]
        whole = coordinates(hands) @ weighted[0] / np.array([length[0] for length in lengths])
        cosines = np.concatenate([one.words @ weighted[1:].T for one in known])
        cosines /= np.concatenate([length[1:] for length in lengths])[:, None]
        counts = np.array([len(one.words) for one in known])
        sums = np.add.reduceat(np.exp(SHARPNESS * cosines), counts.cumsum() - counts)
        scores = (whole + np.log(sums / counts[:, None]) @ share / SHARPNESS) / 2
        order = np.argsort(-scores, kind="stable")
        writers = [self._writers[picks[place]] for place in order]
        return Shortlist(writers, scores[order], hands[order], self._taught)

    def _lengths_of(self, picks: list[int]) -> list[Array]:
        """Of each hand and then of its words, under the metric.

        They are worked out when first needed, and all in one product, which reads the metric only once.
        """
        if new := {pick: self._known[pick] for pick in picks if pick not in self._lengths}:
            points = np.vstack([part for one in new.values() for part in (coordinates(one.hand), one.words)])
            lengths = np.sqrt(np.vecdot(points @ self._metric, points) + 1e-12)
            ends = np.cumsum([1 + len(one.words) for one in new.values()])
            self._lengths.update(zip(new, np.split(lengths, ends[:-1]), strict=True))
        return [self._lengths[pick] for pick in picks]
