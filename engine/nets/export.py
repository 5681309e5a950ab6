"""Write a trained network as the two files that `runtime` runs: its weights, and a graph without them."""

import logging
import warnings
from collections.abc import Mapping
from pathlib import Path

import onnx
import torch
from onnx.external_data_helper import set_external_data
from onnx.utils import Extractor
from torch import Tensor, nn
from torch.export import Dim

from engine.nets.encoder import Encoder
from engine.nets.runtime import GRAPH, KIND, WEIGHTS
from engine.nets.sizes import CELL
from engine.nets.weights import save_weights
from engine.outputs import replacing


def export_graph(
    network: nn.Module, path: Path, examples: Mapping[str, Tensor], free: Mapping[str, Mapping[int, int]]
) -> None:
    """Write `network.forward` as a graph that names its weights, as `save_weights` does, but holds none.

    `examples` are the inputs by name, in order. `free` gives, for an input, the axes of any length, each
    with the number that its length is a multiple of. In the example it must be at least twice that.
    """
    # The exporter lists the operators of packages that we lack.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    shapes = [
        {
            axis: Dim.DYNAMIC if step == 1 else step * Dim(f"{name}_{axis}")
            for axis, step in free.get(name, {}).items()
        }
        for name in examples
    ]
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            network.cpu().eval(),
            tuple(examples.values()),
            input_names=list(examples),
            dynamic_shapes=shapes,
            # Unfused, the graph's tensors keep the names that they have in the weights' file.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = _without_zero_biases(program.model_proto)
    graph, names = model.graph, network.state_dict().keys()
    for tensor in graph.initializer:
        if tensor.name in names and tensor.data_type == onnx.TensorProto.FLOAT:
            set_external_data(tensor, path.with_suffix(".safetensors").name)
            tensor.ClearField("raw_data")
    # The exporter notes stack traces, with the paths of the machine that trained.
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(model.SerializeToString())


def export_encoder(encoder: Encoder, folder: Path, metadata: dict[str, str]) -> None:
    save_weights(folder / WEIGHTS, encoder, metadata | {"kind": KIND})
    canvas = torch.zeros(1, 1, 4 * CELL, 8 * CELL)
    export_graph(encoder, folder / GRAPH, {"canvas": canvas}, {"canvas": {2: CELL, 3: CELL}})


def _without_zero_biases(model: onnx.ModelProto) -> onnx.ModelProto:
    """The exporter gives each convolution that has no bias one of zeros, which is expanded as it runs.

    That stops ONNX Runtime from folding in the batch norms, and from using its fastest kernels.
    """
    graph = model.graph
    expanded = {node.output[0] for node in graph.node if node.op_type == "Expand"}
    for node in graph.node:
        if node.op_type == "Conv" and expanded.intersection(node.input[2:]):
            del node.input[2:]
    return Extractor(model).extract_model([i.name for i in graph.input], [o.name for o in graph.output])
