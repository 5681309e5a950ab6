"""Pictures of digits to vectors, each picture once. The only part of the atlas that needs torch to run."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import nn

from engine.arrays import Array
from engine.data.numerals import DIGITS, DigitSet, Source
from engine.errors import InktraceError
from engine.ink.glyphs import clean_glyphs
from engine.nets.siamese import GlyphEncoder
from engine.nets.weights import load_weights
from engine.numerals.methods import Script
from engine.numerals.portraits import mean_glyphs
from engine.progress import Progress, silent

KIND = "glyph-encoder"
# Small enough for the first layers' maps to stay in the processor's cache: a third faster than 32.
BATCH = 8


@cache
def load_encoder(path: Path) -> GlyphEncoder:
    encoder = GlyphEncoder()
    load_weights(path, encoder, KIND)
    return encoder.eval()


@torch.no_grad()
def embed(twin: nn.Module, glyphs: Array, progress: Progress = silent) -> Array:
    """(glyphs, features) float32 from (glyphs, side, side) uint8 ink."""
    device = next(twin.parameters()).device
    features = []
    for start in range(0, len(glyphs), BATCH):
        ink = torch.tensor(glyphs[start : start + BATCH], device=device)[:, None] / 255
        features.append(twin(ink).cpu().numpy())
        progress(min(start + BATCH, len(glyphs)), len(glyphs))
    return np.concatenate(features)


def embed_script(
    source: Source, digit_set: DigitSet, encoder: GlyphEncoder, progress: Progress = silent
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
