"""Write an 8-bit copy of an exported encoder. It is over twice as fast, and adds a little noise."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx.numpy_helper import from_array, to_array

from engine.arrays import Array, Ink
from engine.nets.runtime import GRAPH, KIND, QUICK, WEIGHTS, onnx_runtime, read_tensors

# Weights take 7 bits. With 8, sums overflow on x86 processors that lack the VNNI instructions.
LEVELS = 64


def quantise_encoder(folder: Path, canvases: Sequence[Ink]) -> None:
    """`canvases` are typical words, which set the range of each layer."""
    onnx_runtime()
    from onnxruntime.quantization import QuantType, quant_pre_process, quantize_static

    class Words:
        def __init__(self) -> None:
            self._feeds = ({"canvas": canvas[None, None] / np.float32(255)} for canvas in canvases)

        def get_next(self) -> dict[str, Array] | None:
            return next(self._feeds, None)

    with TemporaryDirectory() as scratch:
        whole, folded = Path(scratch, "whole.onnx"), Path(scratch, "folded.onnx")
        onnx.save(_with_weights(folder), whole)
        quant_pre_process(whole, folded, skip_symbolic_shape=True)
        quantize_static(
            _round_weights(onnx.load(folded)),
            folder / QUICK,
            Words(),
            op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool"],
            per_channel=True,
            reduce_range=True,
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
            # The typical word's extremes, not the most extreme word's, which would waste most levels.
            extra_options={"CalibMovingAverage": True},
        )


def _with_weights(folder: Path) -> onnx.ModelProto:
    model = onnx.load(folder / GRAPH, load_external_data=False)
    weights, _ = read_tensors(folder / WEIGHTS, KIND)
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            tensor.CopyFrom(from_array(weights[tensor.name].astype(np.float32), tensor.name))
    return model


def _round_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    for tensor in model.graph.initializer:
        if len(tensor.dims) == 4:
            tensor.CopyFrom(from_array(rounded(to_array(tensor)), tensor.name))
    return model


def rounded(weights: Array) -> Array:
    """(outputs, inputs, height, width), in whole steps, such that each kernel's errors nearly cancel.

    Neighbouring pixels are alike, so it is a kernel's sum that matters most. This halves the noise.
    """
    steps = np.abs(weights).max(axis=(1, 2, 3), keepdims=True).clip(1e-12) / LEVELS
    exact = (weights / steps).reshape(*weights.shape[:2], -1)
    below = np.floor(exact)
    rises = np.rint((exact - below).sum(axis=2, keepdims=True))
    places = np.argsort(np.argsort(below - exact, axis=2), axis=2)
    return np.asarray((below + (places < rises)).reshape(weights.shape) * steps, np.float32)
