"""Weights on disk: safetensors in half precision, with metadata that says what they are."""

from pathlib import Path

import torch
from safetensors.torch import save
from torch import nn

from engine.nets.runtime import read_tensors
from engine.outputs import replacing


def save_weights(path: Path, network: nn.Module, metadata: dict[str, str]) -> None:
    """Write the network's state. `metadata["kind"]` names the architecture, for `load_weights`."""
    tensors = {
        # A batch norm's variance can lie outside the range of half precision.
        name: (tensor.half() if tensor.ndim > 1 else tensor).detach().cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(save(tensors, metadata))


def load_weights(path: Path, network: nn.Module, kind: str) -> dict[str, str]:
    """Fill the network from the file, which must hold a `kind` network, and return the file's metadata."""
    arrays, metadata = read_tensors(path, kind)
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    return metadata


def read_metadata(path: Path, kind: str) -> dict[str, str]:
    return read_tensors(path, kind)[1]
