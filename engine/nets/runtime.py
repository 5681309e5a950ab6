"""Run trained networks without torch: ONNX Runtime starts in a tenth of the time, and runs faster."""

import os
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from safetensors import SafetensorError, safe_open

from engine.arrays import Array, Ink
from engine.errors import InktraceError

KIND = "writer-encoder"
WEIGHTS, GRAPH, QUICK = "encoder.safetensors", "encoder.onnx", "encoder.int8.onnx"
CHANNELS = (64, 64, 128, 128, 256, 256, 512)
"""How many of a fragment's features come from each of the encoder's maps."""

# One word is too small a job to share among more cores than this.
MOST_THREADS = 4


def read_tensors(path: Path, kind: str) -> tuple[dict[str, Array], dict[str, str]]:
    """The arrays and metadata of a safetensors file, which must say that it holds this `kind` of thing."""
    try:
        with safe_open(path, "numpy") as file:
            metadata: dict[str, str] = file.metadata() or {}
            if metadata.get("kind") != kind:
                raise InktraceError(f"{path} holds weights of kind {metadata.get('kind')!r}, not {kind!r}")
            return {name: file.get_tensor(name) for name in file.offset_keys()}, metadata
    except (OSError, SafetensorError) as error:
        raise InktraceError(f"{path} is not a readable safetensors file: {error}") from error


def onnx_runtime() -> Any:
    """The library, which reports usage to its makers unless told otherwise before it is imported."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def most_threads() -> int:
    """Unlike `os.cpu_count`, this leaves out the cores that a container or `taskset` withholds."""
    return min(MOST_THREADS, cv2.getNumberOfCPUs())


def open_session(graph: bytes, weights: Mapping[str, Array], threads: int = 1) -> Any:
    """An `InferenceSession` of a graph, given those of the `weights` that it names. Threads may share it."""
    runtime = onnx_runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    # An idle thread spins just long enough for the next layer. Longer, and a busy machine pays double.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "100")
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Every input has its own shape, so a plan for memory would never be used twice.
    options.enable_mem_pattern = False
    named = {
        name: runtime.OrtValue.ortvalue_from_numpy(array.astype(np.float32))
        for name, array in weights.items()
        if array.dtype.kind == "f" and name.encode() in graph
    }
    if named:
        options.add_external_initializers(list(named), list(named.values()))
    return runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])


class Runtime:
    """The encoder in a model's folder, on any processor. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self._weights, self.metadata = read_tensors(folder / WEIGHTS, KIND)
        self._graph = (folder / GRAPH).read_bytes()
        self.quick_graph = (folder / QUICK).read_bytes() if (folder / QUICK).exists() else b""
        self._sessions: dict[tuple[int, bool], Any] = {}
        self._lock = threading.Lock()

    def cells(self, canvas: Ink, alone: bool, quick: bool = False) -> Array:
        """`Encoder.forward` on one canvas: (channels, rows, columns). Several cores share a word `alone`.

        `quick` takes the 8-bit copy where the folder has one, in place of single precision.
        """
        key = most_threads() if alone else 1, quick and bool(self.quick_graph)
        with self._lock:
            if key not in self._sessions:
                self._sessions[key] = self._session(*key)
        pixels = canvas[None, None] / np.float32(255)
        cells: Array = self._sessions[key].run(None, {"canvas": pixels})[0][0]
        return cells

    def _session(self, threads: int, quick: bool) -> Any:
        if quick:
            return open_session(self.quick_graph, {}, threads)
        return open_session(self._graph, self._weights, threads)
