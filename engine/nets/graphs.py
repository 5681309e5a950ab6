"""Write the shipped graphs. They hold no weights, so they also run the networks that users have trained."""

from pathlib import Path

import torch
from torch import Tensor

from engine.nets.export import export_graph
from engine.nets.siamese import GlyphEncoder
from engine.nets.sizes import FRAGMENT, GLYPH_SIDE
from engine.nets.two_stream import TwoStream
from engine.nets.variants import VARIANTS
from engine.progress import Progress, silent


class _Maps(TwoStream):
    """Without the classifier, whose shape depends on the number of writers."""

    def forward(self, fragments: Tensor) -> Tensor:
        return self.maps(fragments)


def write_graphs(folder: Path, progress: Progress = silent) -> None:
    networks = [
        ("glyph-encoder", GlyphEncoder(), GLYPH_SIDE),
        *((name, _Maps(variant, writers=1), FRAGMENT) for name, variant in VARIANTS.items()),
    ]
    for done, (name, network, side) in enumerate(networks, 1):
        export_graph(
            network, folder / f"{name}.onnx", {"ink": torch.zeros(2, 1, side, side)}, {"ink": {0: 1}}
        )
        progress(done, len(networks))
