"""A gallery's templates in memory, and the one place where a gallery adapts the scorer to itself."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

import cv2
import numpy as np

from engine.arrays import Array, dots
from engine.errors import InktraceError
from engine.scoring.embeddings import DIMENSIONS, LEADING, Template, template, unit
from engine.scoring.scorer import Scorer, terms

# So many writers pass the prefilter, each with at most so many words.
SHORTLIST, KEPT_WORDS = 16, 128
# The gallery's own variation is learnt from at most so many words, and outweighs the model's beyond so few.
MOST_LEARNT, PRIOR_WORDS = 6000, 1000
# How sharply a word is matched to the nearest enrolled words rather than to all of them.
SHARPNESS = 40
# So many of the gallery's nearest writers show how alike its hands are anyway.
RIVALS = 5


@dataclass(frozen=True, eq=False)
class Shortlists:
    """For each probe, some `writers`, and the `terms` (probes, writers, terms) of each pair."""

    writers: list[list[str]]
    terms: Array


@dataclass(frozen=True, eq=False)
class Candidates:
    """For each probe, the `writers` who pass the prefilter, and their `places` among the `templates`."""

    writers: list[list[str]]
    templates: list[Template]
    places: Array
    adapted: Array
    """Like `places`: the cosine under the gallery's metric."""
    nearest: Array
    """Likewise: a soft maximum of a word's cosines to the template's words, averaged over the probe."""


class Index:
    """A change costs the same however many writers there are. Threads may share it."""

    def __init__(self) -> None:
        self._templates: dict[str, Template] = {}
        self._adaptation: Adaptation | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._templates)

    def put(self, writer: str, samples: Sequence[Array]) -> None:
        """Set a writer's words, as one array of embeddings for each of their samples."""
        whole = template(np.concatenate(samples))
        with self._lock:
            self._templates[writer] = replace(whole, words=whole.words[:KEPT_WORDS].copy())
            self._adaptation = None

    def drop(self, writer: str) -> None:
        with self._lock:
            self._templates.pop(writer, None)
            self._adaptation = None

    def templates(self) -> dict[str, Template]:
        with self._lock:
            return dict(self._templates)

    def adaptation(self) -> "Adaptation":
        with self._lock:
            if not self._templates:
                raise InktraceError("The gallery is empty: enrol a writer first.")
            self._adaptation = self._adaptation or Adaptation(self._templates)
            return self._adaptation


class Adaptation:
    """What a gallery adds to the scorer: its metric (WCCN), its writers' nearest words, and its rivals."""

    def __init__(self, templates: dict[str, Template]) -> None:
        # An order that owes nothing to the order of enrolment, and that samples a large gallery fairly.
        self.writers = sorted(templates, key=lambda writer: sha256(writer.encode()).digest())
        self._templates = [templates[writer] for writer in self.writers]
        self._prefilter = unit(np.array([one.vector[:LEADING] for one in self._templates]))
        learnt = np.searchsorted(np.cumsum([len(one.words) for one in self._templates]), MOST_LEARNT) + 1
        spread = np.concatenate([one.words - one.words.mean(axis=0) for one in self._templates[:learnt]])
        covariance = spread.T @ spread * (DIMENSIONS / PRIOR_WORDS) + np.eye(DIMENSIONS, dtype=np.float32)
        # NumPy has no inverse by Cholesky factors, and its general one takes over twice as long.
        self._metric: Array = cv2.invert(covariance, flags=cv2.DECOMP_CHOLESKY)[1]
        self._strength = len(spread) / (len(spread) + PRIOR_WORDS)
        self._lengths: dict[int, Array] = {}

    def shortlists(self, scorer: Scorer, probes: Sequence[Template], last: str | None = None) -> Shortlists:
        """A few dozen probes together cost far less than each alone. The writer `last` ends every list."""
        found, rows = self.candidates(probes, last), np.arange(len(probes))[:, None]
        known, asked = scorer.side(found.templates), scorer.side(probes)
        likeness = found.adapted + found.nearest
        first = rows, likeness.argmax(axis=1)[:, None]
        best, cosines = found.places[first], (asked.vector @ known.vector.T)[rows, found.places]
        around_best = (known.vector[best[:, 0]] @ known.vector.T)[rows, found.places]
        own = [
            (_rivals(cosines) - asked.level).clip(0)[:, None],
            (_rivals(around_best)[:, None] - known.level[best]).clip(0),
            found.adapted[first],
            found.nearest[first],
            np.full(best.shape, self._strength, np.float32),
            self._strength * cosines[first],
        ]
        # What best tells a stranger is not what best ranks the writers. So the likest writer gets the pair's
        # terms, and each other writer also gets terms for how far behind they are.
        measures = likeness, known.scarcity[found.places], known.level[found.places]
        scarce = known.scarcity[best], asked.scarcity[:, None]
        conditions = 1, *scarce, self._strength, np.tanh(asked.novelty[:, None] / 2)
        behind = np.stack(
            [(one - one[first]) * condition for one in measures for condition in conditions], -1
        )
        shared = terms(known, asked, best, own).repeat(behind.shape[1], axis=1)
        return Shortlists(found.writers, np.concatenate([shared, behind], axis=-1))

    def candidates(self, probes: Sequence[Template], last: str | None = None) -> Candidates:
        asked, rows = np.array([one.vector for one in probes]), np.arange(len(probes))[:, None]
        rough = asked[:, :LEADING] @ self._prefilter.T
        if last is not None:
            rough[:, self.writers.index(last)] = np.inf
        picks = np.argpartition(rough, -min(SHORTLIST, len(self.writers)))[:, -SHORTLIST:]
        picks = picks[rows, rough[rows, picks].argsort()]
        picked, places = np.unique(picks, return_inverse=True)
        templates = [self._templates[pick] for pick in picked]
        lengths = [self._lengths_of(pick) for pick in picked.tolist()]
        known = np.array([one.vector / length[-1] for one, length in zip(templates, lengths, strict=True)])
        adapted = (self._towards(asked) @ known.T)[rows, places]
        names = [[self.writers[pick] for pick in row] for row in picks.tolist()]
        return Candidates(
            names, templates, places, adapted, self._nearest(templates, lengths, probes, places)
        )

    def _nearest(
        self,
        templates: Sequence[Template],
        lengths: Sequence[Array],
        probes: Sequence[Template],
        places: Array,
    ) -> Array:
        words = self._towards(np.concatenate([one.words for one in probes]))
        owners = np.arange(len(probes)).repeat([len(one.words) for one in probes])
        shares, sums = np.concatenate([one.shares for one in probes]), np.zeros(places.shape, np.float32)
        for place, (one, length) in enumerate(zip(templates, lengths, strict=True)):
            some, columns = np.nonzero(places[owners] == place)
            powers = np.exp(SHARPNESS * (words[some] @ one.words.T / length[:-1]))
            np.add.at(sums, (owners[some], columns), shares[some] * np.log(powers.mean(axis=1)) / SHARPNESS)
        return sums

    def _towards(self, vectors: Array) -> Array:
        """Times a vector, and over its length under the metric, these give the cosine under the metric."""
        weighted = dots(vectors, self._metric)
        return np.asarray(weighted / np.sqrt(np.vecdot(weighted, vectors) + 1e-12)[:, None])

    def _lengths_of(self, pick: int) -> Array:
        """Under the metric: of a template's words, and last of its vector."""
        if pick not in self._lengths:
            vectors = np.vstack([self._templates[pick].words, self._templates[pick].vector])
            self._lengths[pick] = np.sqrt(np.vecdot(vectors @ self._metric, vectors) + 1e-12)
        return self._lengths[pick]


def _rivals(cosines: Array) -> Array:
    """(rows,): the median of the `RIVALS` after the highest, who may be the writer; -1 for none."""
    rivals = np.sort(cosines)[:, -1 - RIVALS : -1]
    return rivals[:, (rivals.shape[1] - 1) // 2] if rivals.size else np.full(len(cosines), -1, np.float32)
