"""Rank enrolled hands for some writing: a glance at every hand, then a close look at the likeliest."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import cv2
import numpy as np

from engine.arrays import Array
from engine.errors import InktraceError
from engine.writers.space import LEADING, coordinates, hand, oddness, unit, weights

# So many hands are weighed whole, and of those so many word by word, with at most so many words each.
GLANCED, SHORTLIST, MOST_WORDS = 24, 12, 128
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
        """For the words of one hand."""
        with self._lock:
            if not self._known:
                raise InktraceError("The gallery is empty: enrol a writer first.")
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
        # The share of a word's squared distance from its hand that the metric leaves.
        self._kept = float(np.vdot(self._metric, scatter) / scatter.trace()) if scatter.trace() > 1e-6 else 1
        self._lengths = np.zeros(len(known), np.float32)
        """Of each hand under the metric, or 0 until it is first needed."""

    def shortlist(self, vectors: Array) -> Shortlist:
        share, points = weights(vectors), coordinates(vectors)
        asked = share @ points
        glanced = self._glance @ asked[:LEADING]
        picks = np.argpartition(-glanced, min(GLANCED, len(glanced)) - 1)[:GLANCED]
        hands = np.array([self._known[pick].hand for pick in picks.tolist()])
        centres = hands[:, :-1]

        weighted = points @ self._metric
        if (new := self._lengths[picks] == 0).any():
            self._lengths[picks[new]] = _lengths(centres[new] @ self._metric, centres[new])
        lengths, together = self._lengths[picks], share @ weighted
        whole = centres @ together / (lengths * _lengths(together, asked))

        best = np.argsort(-whole, kind="stable")[:SHORTLIST]
        words = [self._known[pick].words for pick in picks[best].tolist()]
        counts = np.array([len(own) for own in words])
        # A hand's words are all given their expected length, which ranks as well as each one's own.
        spread = centres.shape[1] - np.vecdot(centres[best], centres[best])
        typical = np.sqrt(np.maximum(lengths[best] ** 2 + self._kept * spread, 1e-12))
        towards = (weighted / _lengths(weighted, points)[:, None]).T
        cosines = np.concatenate([own @ towards for own in words]) / typical.repeat(counts)[:, None]
        sums = np.add.reduceat(np.exp(SHARPNESS * cosines.clip(-1, 1)), counts.cumsum() - counts)
        scores = (whole[best] + np.log(sums / counts[:, None]) @ share / SHARPNESS) / 2
        order = np.argsort(-scores, kind="stable")
        writers = [self._writers[pick] for pick in picks[best[order]].tolist()]
        return Shortlist(writers, scores[order], hands[best[order]], self._taught)


def _lengths(weighted: Array, points: Array) -> Array:
    """Of points under a metric, given their products with it."""
    return np.asarray(np.sqrt(np.vecdot(weighted, points) + 1e-12))
