"""The handcrafted features of the paper's Table IV: histograms of the directions along the ink's contours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from engine.arrays import Array, Ink

# Lengths along the contour, in pixels at 300 dpi.
LEG = 5
CO_HINGE_GAP = 7
QUAD_HINGE_LEGS = (5, 10, 15)
COLD_STEPS = (1, 2, 3, 4)
# COLD's polygon strays at most this far from the contour, and its radial bins span these lengths.
COLD_TOLERANCE = 1.0
COLD_LENGTHS = np.geomspace(5, 70, 6)
WIDEST_STROKE = 20


@dataclass(frozen=True)
class Contours:
    """Closed curves end to end. `points` are x + iy; `first` and `length` describe each point's own curve."""

    points: Array
    first: Array
    length: Array

    @classmethod
    def of(cls, curves: Sequence[Array]) -> "Contours":
        lengths = np.array([len(curve) for curve in curves], int)
        xy = np.concatenate([np.empty((0, 2)), *(curve.reshape(-1, 2) for curve in curves)])
        return cls(xy @ [1, 1j], np.repeat(lengths.cumsum() - lengths, lengths), np.repeat(lengths, lengths))

    def ahead(self, steps: int) -> Array:
        """For each point, the index of the one `steps` further round its curve."""
        index: Array = self.first + (np.arange(len(self.points)) - self.first + steps) % self.length
        return index

    def chord(self, steps: int) -> Array:
        chords: Array = self.points[self.ahead(steps)] - self.points
        return chords


@dataclass(frozen=True)
class Outline:
    strokes: Array
    contours: Contours
    polygons: Contours


def trace(ink: Ink) -> Outline:
    _, strokes = cv2.threshold(ink, 0, 1, cv2.THRESH_OTSU)
    curves, _ = cv2.findContours(strokes, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    polygons = [cv2.approxPolyDP(curve, COLD_TOLERANCE, closed=True) for curve in curves]
    return Outline(strokes, Contours.of(curves), Contours.of(polygons))


def direction(chords: Array, bins: int) -> Array:
    """Each chord's direction, to the nearest of `bins` round the circle."""
    nearest: Array = np.rint(np.angle(chords) * bins / (2 * np.pi)).astype(int) % bins
    return nearest


def counts(columns: Sequence[Array], bins: Sequence[int]) -> Array:
    """The joint histogram of the columns, flattened."""
    return np.bincount(np.ravel_multi_index(tuple(columns), bins), minlength=int(np.prod(bins)))


def hinge(outline: Outline) -> Array:
    """The directions of the two legs that leave each contour point (Bulacu and Schomaker, 2007)."""
    return counts([direction(outline.contours.chord(leg), 24) for leg in (-LEG, LEG)], (24, 24))


def quill(outline: Outline) -> Array:
    """The contour's direction, with the stroke's width across it (Brink et al., 2012)."""
    contours = outline.contours
    tangents = contours.chord(LEG) - contours.chord(-LEG)
    # OpenCV goes round every contour with the ink on its left.
    inwards = -1j * np.exp(1j * np.angle(tangents))
    probes = (
        contours.points[:, None] + inwards[:, None] * np.arange(1, WIDEST_STROKE) + WIDEST_STROKE * (1 + 1j)
    )
    rows, columns = np.rint([probes.imag, probes.real]).astype(int)
    widths = np.pad(outline.strokes, WIDEST_STROKE)[rows, columns].cumprod(axis=1, dtype=int).sum(axis=1)
    return counts([direction(tangents, 40), widths], (40, WIDEST_STROKE))


def co_hinge(outline: Outline) -> Array:
    """The hinges at two points a fixed distance apart (He and Schomaker, 2017)."""
    here = [direction(outline.contours.chord(leg), 10) for leg in (-LEG, LEG)]
    there = [leg[outline.contours.ahead(CO_HINGE_GAP)] for leg in here]
    return counts(here + there, (10,) * 4)


def quad_hinge(outline: Outline) -> Array:
    """A hinge with the straightness of each leg, at several leg lengths (He and Schomaker, 2017)."""
    histograms = []
    for leg in QUAD_HINGE_LEGS:
        chords = [outline.contours.chord(steps) for steps in (-leg, leg)]
        straightness = [np.minimum(5 * np.abs(chord) / leg, 5).astype(int) for chord in chords]
        histograms.append(counts([direction(chord, 12) for chord in chords] + straightness, (12, 12, 6, 6)))
    total: Array = np.sum(histograms, axis=0)
    return total


def cold(outline: Outline) -> Array:
    """The lines between the contour's dominant points, in log-polar bins (He and Schomaker, 2017)."""
    chords = [outline.polygons.chord(steps) for steps in COLD_STEPS]
    bins = 12, len(COLD_LENGTHS) + 1
    return np.concatenate(
        [counts([direction(c, 12), np.digitize(abs(c), COLD_LENGTHS)], bins) for c in chords]
    )


def chain_codes(outline: Outline, run: int) -> Array:
    """Runs of successive Freeman codes (Siddiqi and Vincent, 2010)."""
    codes = direction(outline.contours.chord(1), 8)
    return counts([codes[outline.contours.ahead(steps)] for steps in range(run)], (8,) * run)


FEATURES: dict[str, Callable[[Outline], Array]] = {
    "hinge": hinge,
    "quill": quill,
    "co-hinge": co_hinge,
    "quad-hinge": quad_hinge,
    "cold": cold,
    "chain-code-pairs": lambda outline: chain_codes(outline, 2),
    "chain-code-triplets": lambda outline: chain_codes(outline, 3),
}


def nearest_writer_scores(
    feature: str, known: Sequence[Ink], labels: Sequence[int], asked: Sequence[Ink]
) -> Array:
    """(asked, writers): the Bhattacharyya coefficient between a word's histogram and each writer's."""

    def roots(histograms: Array) -> Array:
        shares: Array = histograms / histograms.sum(axis=-1, keepdims=True).clip(min=1)
        return np.sqrt(shares, dtype=np.float32)

    totals: dict[int, Array] = {}
    for ink, label in zip(known, labels, strict=True):
        totals[label] = totals.get(label, 0) + FEATURES[feature](trace(ink))
    writers = roots(np.stack([totals[label] for label in sorted(totals)]))
    return np.stack([writers @ roots(FEATURES[feature](trace(ink))) for ink in asked])
