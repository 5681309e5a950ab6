"""The field's measures of ratios, probabilities and rankings."""

from typing import Any

import numpy as np

from engine.arrays import Array

Figures = dict[str, Any]
"""Shares from 0 to 1, costs and counts by name, and the points of the `tippett` and `reliability` plots."""

TIPPETT_STEPS = np.arange(-3, 5.01, 0.25)


def cllr(same: Array, different: Array) -> float:
    """The cost of log10 likelihood ratios (Brümmer and du Preez 2006): 0 is perfect, and 1 says nothing."""
    return float((np.log2(1 + 10.0**-same).mean() + np.log2(1 + 10.0**different).mean()) / 2)


def equal_error(same: Array, different: Array) -> float:
    """The error rate at the threshold where scores of one writer and of two are mistaken equally often."""
    accepted = 1 - np.sort(different).searchsorted(np.sort(same)) / len(different)
    return float(np.maximum(accepted, np.arange(len(same)) / len(same)).min())


def verification(same: Array, different: Array) -> Figures:
    """Of log10 ratios. A Tippett plot has the share of each kind of pair that exceeds each ratio."""
    one, two = (
        (pairs > TIPPETT_STEPS[:, None]).mean(axis=1).round(5).tolist() for pairs in (same, different)
    )
    return {
        "cllr": cllr(same, different),
        "over_100": float((different > 2).mean()),
        "tippett": {"log10_lr": TIPPETT_STEPS.tolist(), "same": one, "different": two},
    }


def calibration_error(confidence: Array, right: Array, bins: int = 15) -> float:
    """The expected gap between the stated probability and the share right, over bins of equal width."""
    places = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, confidence - right)).sum() / len(right))


def reliability(confidence: Array, right: Array, bins: int = 10) -> dict[str, list[float]]:
    """For each bin that has answers: their number, their mean stated probability, and the share right."""
    places = np.minimum((confidence * bins).astype(int), bins - 1)
    each = [places == place for place in np.unique(places)]
    return {
        "answers": [int(some.sum()) for some in each],
        "stated": [round(float(confidence[some].mean()), 4) for some in each],
        "right": [round(float(right[some].mean()), 4) for some in each],
    }


def retrieval(scores: Array, writers: Array) -> tuple[float, float]:
    """Top-1 and mean average precision, when each page whose writer has another ranks all the other pages."""
    order = np.argsort(-np.where(np.eye(len(scores), dtype=bool), -np.inf, scores), kind="stable")[:, :-1]
    hits = writers[order] == writers[:, None]
    hits = hits[hits.any(axis=1)]
    precisions = hits.cumsum(axis=1) / np.arange(1, len(scores))
    return float(hits[:, 0].mean()), float(((precisions * hits).sum(axis=1) / hits.sum(axis=1)).mean())
