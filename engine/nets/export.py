"""Write a trained encoder as the two files that `runtime` runs: its weights, and a graph without them."""

import logging
import warnings
from pathlib import Path

import onnx
import torch
from onnx.external_data_helper import set_external_data
from onnx.utils import Extractor

from engine.nets.encoder import Encoder
from engine.nets.runtime import GRAPH, KIND, WEIGHTS
from engine.nets.sizes import CELL
from engine.nets.weights import save_weights


def export_encoder(encoder: Encoder, folder: Path, metadata: dict[str, str]) -> None:
    encoder = encoder.cpu().eval()
    save_weights(folder / WEIGHTS, encoder, metadata | {"kind": KIND})
    logging.getLogger("torch.onnx").setLevel(
        logging.ERROR
    )  # It lists the operators of packages that we lack.
    rows, columns = torch.export.Dim("rows"), torch.export.Dim("columns")
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            encoder,
            (torch.zeros(1, 1, 4 * CELL, 8 * CELL),),
            input_names=["canvas"],
            dynamic_shapes=({2: CELL * rows, 3: CELL * columns},),
            # Unfused, the graph's tensors keep the names that they have in the weights' file.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = _without_biases(program.model_proto)
    names = encoder.state_dict().keys()
    for tensor in model.graph.initializer:
        if tensor.name in names:
            set_external_data(tensor, WEIGHTS)
            tensor.ClearField("raw_data")
    # The exporter notes stack traces, with the paths of the machine that trained.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input):
        part.ClearField("metadata_props")
    onnx.save(model, folder / GRAPH)


def _without_biases(model: onnx.ModelProto) -> onnx.ModelProto:
    """The exporter gives each convolution a bias of zeros that is computed as it runs.

    That stops ONNX Runtime from folding in the batch norms, and from using its fastest kernels.
    """
    for node in model.graph.node:
        if node.op_type == "Conv":
            del node.input[2:]
    return Extractor(model).extract_model(["canvas"], [model.graph.output[0].name])
