"""What the page reader's two networks say of a picture, at one scale."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from engine.arrays import Array, Grey
from engine.nets.runtime import most_threads, open_session, read_tensors
from engine.nets.sizes import READER_SIZE, READER_STRIDE
from engine.parallel import is_worker
from engine.places import ARTIFACTS

KIND, NETWORKS = "page-reader", ("surveyor", "segmenter")


@dataclass(frozen=True, eq=False)
class Survey:
    """`Surveyor.forward`'s output for a part of a picture. `origin` is that part's top left, as x and y."""

    origin: Array
    cells: Array

    @cached_property
    def written(self) -> Array:
        """(2, rows, columns): for each cell, the probabilities of handwriting and of print."""
        return np.asarray(0.5 + 0.5 * np.tanh(self.cells[:2] / 2))

    @cached_property
    def amount(self) -> float:
        """How many cells have writing. One word takes five to ten."""
        return float(self._weights.sum())

    @cached_property
    def size(self) -> float:
        """The handwriting's size in pixels, or failing that the print's."""
        hand, printed = self.written * (self.written > 0.5)
        weights = (hand + 0.05 * printed).ravel() + 1e-12
        log = np.quantile(self.cells[2].ravel(), 0.5, weights=weights, method="inverted_cdf")
        return float(READER_SIZE * np.exp(log))

    @cached_property
    def up(self) -> complex:
        """Points along the writing. Its length is the mean cell's logit for that way against the opposite."""
        return complex(*self._mean(self.cells[3:5]))

    @cached_property
    def axis(self) -> float:
        """The angle of the lines in degrees, clockwise, from -90 to 90."""
        return float(np.angle(complex(*self._mean(self.cells[5:7])), deg=True) / 2)

    @cached_property
    def negative(self) -> bool:
        return bool(self._mean(self.cells[7]) > 0)

    @cached_property
    def _weights(self) -> Array:
        either = self.written.max(axis=0)
        return np.asarray(either * (either > 0.5))

    def _mean(self, values: Array) -> Array:
        return np.asarray((values * self._weights).sum(axis=(-2, -1)) / max(self.amount, 1e-6))


@dataclass(frozen=True, eq=False)
class Maps:
    """`Segmenter.forward`'s outputs for `grey`, a part of a picture whose writing has this `size`."""

    origin: Array
    grey: Grey
    size: float
    line_logits: Array
    ink_logits: Array

    @cached_property
    def bands(self) -> tuple[Array, Array]:
        """At half size: the probabilities of a line of handwriting, and of a line of print."""
        hand, printed = np.exp(np.minimum(self.line_logits[1:] - self.line_logits[0], 60))
        total = 1 + hand + printed
        return hand / total, printed / total


def survey(grey: Grey, window: Array | None = None) -> Survey:
    """Of the whole picture, or of the part between two corners."""
    origin, _, (cells,) = _run("surveyor", grey, window)
    return Survey(origin, cells[0])


def segment(grey: Grey, size: float, window: Array | None = None) -> Maps:
    origin, seen, (lines, ink) = _run("segmenter", grey, window)
    return Maps(origin, seen, size, lines[0], ink[0, 0])


def _run(network: str, grey: Grey, window: Array | None) -> tuple[Array, Grey, list[Array]]:
    """The network is shown where the picture ends: that is how it knows a facing page's cut lines."""
    shape = np.array(grey.shape[::-1])
    whole = np.array([(-READER_STRIDE, -READER_STRIDE), shape + READER_STRIDE])
    low, high = whole if window is None else window.astype(int).clip(*whole)
    low = np.minimum(low, shape - 1)
    high = np.maximum(high, low + 2 * READER_STRIDE)
    high += (low - high) % READER_STRIDE
    start, end = low.clip(0, shape - 1), high.clip(1, shape)
    part = grey[start[1] : end[1], start[0] : end[0]]
    margins = (start[1] - low[1], high[1] - end[1], start[0] - low[0], high[0] - end[0])
    framed = cv2.copyMakeBorder(part, *margins, cv2.BORDER_CONSTANT, value=cv2.mean(part)[0])
    beyond = cv2.copyMakeBorder(np.zeros_like(part), *margins, cv2.BORDER_CONSTANT, value=255)
    picture = np.stack([framed, beyond])[None] * np.float32(1 / 255)
    session = _session(reader_folder() / network, 1 if is_worker() else most_threads())
    return low, np.asarray(framed, np.uint8), session.run(None, {"picture": picture})


def reader_folder() -> Path:
    """`INKTRACE_READER`, or else the shipped reader's."""
    return Path(os.environ.get("INKTRACE_READER") or ARTIFACTS / "reader")


def reader_hash() -> str:
    """Changes whenever the network does, so that what was read with another is read again."""
    return _hash(reader_folder())


@cache
def _hash(folder: Path) -> str:
    weights = b"".join((folder / f"{network}.safetensors").read_bytes() for network in NETWORKS)
    return hashlib.sha256(weights).hexdigest()[:16]


@cache
def _session(stem: Path, threads: int) -> Any:
    weights, _ = read_tensors(stem.with_suffix(".safetensors"), KIND)
    return open_session(stem.with_suffix(".onnx").read_bytes(), weights, threads)
