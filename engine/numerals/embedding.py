"""Pictures of digits to vectors, each picture once."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from engine.arrays import Array
from engine.data.numerals import DIGITS, DigitSet, Source
from engine.errors import InktraceError
from engine.ink.glyphs import clean_glyphs
from engine.nets.runtime import most_threads, open_session, read_tensors
from engine.nets.variants import GRAPHS
from engine.numerals.methods import Script
from engine.numerals.portraits import mean_glyphs
from engine.progress import Progress, silent

KIND = "glyph-encoder"
# Small enough for the first layers' maps to stay in the processor's cache.
BATCH = 8


Encoder = Callable[[Array], Array]
"""From (batch, 1, side, side) float32 ink in 0..1, to (batch, features)."""


def load_encoder(path: Path) -> Encoder:
    graph = (GRAPHS / f"{KIND}.onnx").read_bytes()
    session = open_session(graph, read_tensors(path, KIND)[0], most_threads())
    return lambda ink: session.run(None, {"ink": ink})[0]


def embed(encoder: Encoder, glyphs: Array, progress: Progress = silent) -> Array:
    """(glyphs, features) float32 from (glyphs, side, side) uint8 ink."""
    features = []
    for start in range(0, len(glyphs), BATCH):
        features.append(encoder(glyphs[start : start + BATCH, None] / np.float32(255)))
        progress(min(start + BATCH, len(glyphs)), len(glyphs))
    return np.concatenate(features)


def embed_script(
    source: Source, digit_set: DigitSet, encoder: Encoder, progress: Progress = silent
) -> Script:
    """A set of digits under the default method, without its blank pictures."""
    glyphs, digits = clean_glyphs(digit_set.pictures), np.array(digit_set.digits)
    inked = [index for index in digits.argsort(kind="stable") if glyphs[index].any()]
    if not inked:
        raise InktraceError(f"Every picture of {source.id} is blank.")
    glyphs, digits = glyphs[inked], digits[inked]
    vectors = embed(encoder, glyphs, progress)
    counts = np.bincount(digits, minlength=len(DIGITS))
    return Script(source, counts, mean_glyphs(glyphs, digits), np.round(127 * vectors).astype(np.int8))
