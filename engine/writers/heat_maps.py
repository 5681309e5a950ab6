"""Figure 9: where each of the three shipped variants looks in a word."""

from functools import cache

import cv2
import numpy as np

from engine.arrays import Array, Ink
from engine.ink.canvas import TYPICAL_SIZE, at_size
from engine.ink.fragments import find_fragments
from engine.nets.variants import MAIN_VARIANTS, SHIPPED
from engine.writers.fragment_model import FragmentModel


@cache
def shipped(variant: str) -> FragmentModel:
    return FragmentModel(SHIPPED / f"{variant}.safetensors")


def heat_pictures(ink: Ink) -> dict[str, Array]:
    """For each variant an RGB picture of the word, in black, over its heat map."""
    sized = at_size(ink, TYPICAL_SIZE)  # These networks know no resolution but IAM's.
    word = find_fragments(np.pad(sized, TYPICAL_SIZE // 2))
    pictures = {}
    for variant in MAIN_VARIANTS:
        heat = np.rint(255 * shipped(variant).heat_map(word)).astype(np.uint8)
        colours = cv2.applyColorMap(heat, cv2.COLORMAP_VIRIDIS)[..., ::-1]
        pictures[variant] = (colours * (1 - word.ink[..., None] / 255)).astype(np.uint8)
    return pictures
