"""Pictures of digits to vectors, each picture once. The only part of the atlas that needs torch to run."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import nn

from engine.arrays import Array
from engine.nets.siamese import GlyphEncoder
from engine.nets.weights import load_weights
from engine.progress import Progress, silent

KIND = "glyph-encoder"
# Small enough for the first layers' maps to stay in the processor's cache.
BATCH = 32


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
