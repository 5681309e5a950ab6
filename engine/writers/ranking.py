"""Rank enrolled hands for some writing: a glance at every hand, then a close look at the likeliest."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import cv2
import numpy as np

from engine.arrays import Array, dots
from engine.errors import InktraceError
from engine.writers.space import LEADING, amounts, coordinates, hand, oddness, unit, weights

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
class Shortlists:
    """For each of several lots of writing, the likeliest writers, best first."""

    asked: Array
    """(lots, dimensions + 1): each lot's `hand`."""
    writers: list[list[str]]
    scores: Array
    """(lots, writers), from -1 to 1"""
    hands: Array
    """(lots, writers, dimensions + 1)"""
    taught: float
    """From 0 to 1: the gallery's own share in the metric, which draws the scores closer together."""

    @property
    def leads(self) -> Array:
        """(lots,): how far the first writer's score is above the next."""
        return np.asarray(self.scores[:, 0] - self.scores[:, 1:].max(axis=1, initial=-1))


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

    def shortlists(self, lots: Sequence[Array]) -> Shortlists:
        """A lot is the vectors of one hand's words. A few dozen together cost far less than each alone."""
        with self._lock:
            if not self._known:
                raise InktraceError("The gallery is empty: enrol a writer first.")
            self._view = view = self._view or _View(self._known)
        return view.shortlists(lots)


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

    def shortlists(self, lots: Sequence[Array]) -> Shortlists:
        vectors, rows = np.concatenate(lots), np.arange(len(lots))[:, None]
        owners = rows.repeat([len(lot) for lot in lots])
        points, shares = coordinates(vectors), (owners == rows) * np.concatenate(list(map(weights, lots)))
        asked, weighted = shares @ points, dots(points, self._metric)
        glanced = asked[:, :LEADING] @ self._glance.T
        picks = np.argpartition(-glanced, min(GLANCED, len(self._known)) - 1)[:, :GLANCED]

        # From here on a hand goes by its place among those that any lot has picked.
        picked = np.flatnonzero(np.bincount(picks.ravel()))
        places = picked.searchsorted(picks)
        known = [self._known[pick] for pick in picked.tolist()]
        hands = np.array([one.hand for one in known])
        centres = hands[:, :-1]
        if (new := self._lengths[picked] == 0).any():
            self._lengths[picked[new]] = _lengths(dots(centres[new], self._metric), centres[new])
        lengths, together = self._lengths[picked], shares @ weighted
        whole = together @ centres.T / (lengths * _lengths(together, asked)[:, None])
        places = places[rows, np.argsort(-whole[rows, places], kind="stable")[:, :SHORTLIST]]

        wanted = np.zeros((len(known), len(points)), bool)
        wanted[places[owners].T, np.arange(len(points))] = True
        # A hand's words are all given their expected length, which ranks as well as each one's own.
        spread = centres.shape[1] - np.vecdot(centres, centres)
        typical = np.sqrt(np.maximum(lengths**2 + self._kept * spread, 1e-12))
        near = _nearest_words(known, typical, weighted / _lengths(weighted, points)[:, None], wanted)
        scores = (whole + shares @ near.T) / 2
        places = places[rows, np.argsort(-scores[rows, places], kind="stable")]
        return Shortlists(
            np.column_stack([asked, (owners == rows) @ amounts(vectors)]),
            [[self._writers[pick] for pick in row] for row in picked[places].tolist()],
            scores[rows, places],
            hands[places],
            self._taught,
        )


def _nearest_words(known: Sequence[Known], typical: Array, towards: Array, wanted: Array) -> Array:
    """(hands, words): a soft maximum of each word's cosines to a hand's own words, where it is `wanted`."""
    hands, words = wanted.nonzero()
    products = [towards[wanted[place]] @ known[place].words.T for place in dict.fromkeys(hands.tolist())]
    counts = np.array([len(one.words) for one in known])[hands]
    cosines = np.concatenate(products, axis=None) / typical[hands].repeat(counts)
    sums = np.add.reduceat(np.exp(SHARPNESS * cosines.clip(-1, 1)), counts.cumsum() - counts)
    near = np.zeros(wanted.shape, np.float32)
    near[hands, words] = np.log(sums / counts) / SHARPNESS
    return near


def _lengths(weighted: Array, points: Array) -> Array:
    """Of points under a metric, given their products with it."""
    return np.asarray(np.sqrt(np.vecdot(weighted, points) + 1e-12))
