"""Weights on disk: safetensors in half precision, with metadata that says what they are."""

from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from engine.errors import InktraceError


def save_weights(path: Path, network: nn.Module, metadata: dict[str, str]) -> None:
    """Write the network's state. `metadata["kind"]` names the architecture, for `load_weights`."""
    tensors = {
        # A batch norm's variance can lie outside the range of half precision.
        name: (tensor.half() if tensor.ndim > 1 else tensor).detach().cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    save_file(tensors, unfinished, metadata)
    unfinished.replace(path)


def read_metadata(path: Path, kind: str) -> dict[str, str]:
    """What was saved beside the weights, which must be those of a `kind` network."""
    try:
        with safe_open(path, "numpy") as file:  # type: ignore[no-untyped-call, unused-ignore]
            metadata: dict[str, str] = file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise InktraceError(f"{path} is not a readable safetensors file: {error}") from error
    if metadata.get("kind") != kind:
        raise InktraceError(f"{path} holds weights of kind {metadata.get('kind')!r}, not {kind!r}")
    return metadata


def load_weights(path: Path, network: nn.Module, kind: str) -> dict[str, str]:
    """Fill the network from the file, and return the file's metadata."""
    metadata = read_metadata(path, kind)
    network.load_state_dict(load_file(path))
    return metadata
