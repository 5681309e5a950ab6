"""Where a network trains, in which precision and in which memory format."""

import os

import torch
from torch import nn

from engine.errors import InktraceError


def pick_device() -> torch.device:
    """`INKTRACE_DEVICE`, which `--device` sets; or else CUDA or Apple's MPS, or failing those the CPU."""
    name = os.environ.get("INKTRACE_DEVICE", "").strip().lower()
    found = torch.accelerator.current_accelerator(check_available=True)
    if name in ("", "auto"):
        return found or torch.device("cpu")
    cards = [f"{found.type}:{index}" for index in range(torch.accelerator.device_count())] if found else []
    choices = ["cpu", *([found.type] if found else []), *cards]
    if name not in choices:
        raise InktraceError(f"There is no device {name!r} here. Choose from: {', '.join(choices)}.")
    device = torch.device(name)
    if device.index:
        # Streams and captured graphs belong to the current card, wherever the tensors lie.
        torch.accelerator.set_device_index(device.index)
    return device


def memory_format(device: torch.device) -> torch.memory_format:
    """Channels last is faster, but on MPS it makes batch norm's gradients wrong (pytorch#175189)."""
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


def on_device[Network: nn.Module](network: Network, device: torch.device) -> Network:
    network.to(device, memory_format=memory_format(device))  # type: ignore[call-overload]
    return network.eval()


def has_bfloat16(device: torch.device) -> bool:
    """Natively. Emulated, it is slower than single precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def mixed_precision(device: torch.device) -> torch.autocast:
    """Products in bfloat16, which about doubles their speed, on hardware that has it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device), cache_enabled=False)
