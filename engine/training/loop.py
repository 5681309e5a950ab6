"""The one training loop: any device, seeded, and resumed from its last finished epoch."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import torch
from torch import Tensor, nn

from engine.errors import InktraceError
from engine.outputs import replacing
from engine.progress import Progress, silent
from engine.training.device import mixed_precision
from engine.training.device import pick_device as pick_device
from engine.training.fingerprint import fingerprint

Epoch = dict[str, float]
"""One line of `history.jsonl`: `epoch` (from 1), `loss`, `rate`, `seconds`, and the task's own metrics."""

# The share of a one-cycle schedule in which the rate climbs.
CLIMB = 0.1
# CUDA's libraries choose their kernels in the first steps, which must be over before a capture.
EAGER_STEPS = 3


@dataclass(frozen=True)
class Schedule:
    """How AdamW runs. `steps` is per epoch; `plateau` halves the rate after `patience` stale epochs."""

    epochs: int
    steps: int
    batch: int
    rate: float
    decay: float = 0.0
    policy: Literal["one-cycle", "plateau", "constant"] = "one-cycle"
    patience: int = 5
    seed: int = 0


class Task(Protocol):
    """A network with its data. A run resumes only for a task with the same `fingerprint`."""

    @property
    def network(self) -> nn.Module:
        """Everything that is trained and checkpointed."""

    def loss(self, batch: int) -> Tensor:
        """The loss on a fresh batch, drawn and augmented on the device from torch's global generator.

        On CUDA this is captured in a graph, so its shapes are fixed and it never waits for the host.
        A task that draws its batches on the host has a true attribute `on_host`, and is not captured.
        """

    def validate(self) -> dict[str, float]:
        """Metrics on held-out data, `accuracy` among them."""


def train(
    task: Task, schedule: Schedule, folder: Path, progress: Progress = silent, until: int | None = None
) -> list[Epoch]:
    """Train `until` so many epochs are done, or all, going on from any checkpoint in `folder`.

    Each epoch is seeded by its number, so a run that was killed ends where an unbroken one would.
    """
    network = task.network
    device = next(network.parameters()).device
    optimiser = _adamw(network, schedule, device)
    identity: dict[str, object] = {
        "schedule": asdict(schedule),
        "shapes": _shapes(network),
        "fingerprint": fingerprint(task),
    }
    history = _resume(folder, network, optimiser, identity)
    rate = torch.tensor(schedule.rate, device=device if device.type == "cuda" else "cpu")
    for group in optimiser.param_groups:
        group.update(lr=rate, capturable=device.type == "cuda")
    total_loss = torch.zeros((), device=device)

    def step() -> None:
        optimiser.zero_grad()
        with mixed_precision(device):
            loss = task.loss(schedule.batch)
        torch.autograd.backward(loss)
        optimiser.step()
        total_loss.add_(loss.detach())

    take_step = _Replayed(step) if device.type == "cuda" and not getattr(task, "on_host", False) else step
    for epoch in range(len(history), schedule.epochs if until is None else until):
        started = time.perf_counter()
        torch.manual_seed(schedule.seed * 1_000_003 + epoch)
        network.train()
        total_loss.zero_()
        for done in range(epoch * schedule.steps, (epoch + 1) * schedule.steps):
            rate.fill_(learning_rate(schedule, done, history))
            take_step()
            progress(done + 1, schedule.epochs * schedule.steps)
        record = {"epoch": epoch + 1, "loss": total_loss.item() / schedule.steps, "rate": rate.item()}
        network.eval()
        with torch.no_grad():
            record |= task.validate()
        history.append(record | {"seconds": time.perf_counter() - started})
        _checkpoint(folder, network, optimiser, identity, history)
    network.eval()
    return history


def learning_rate(schedule: Schedule, step: int, history: list[Epoch]) -> float:
    """The rate at a step, counted from 0 over the whole run, after the epochs in `history`."""
    if schedule.policy == "one-cycle":
        share = (step + 0.5) / (schedule.epochs * schedule.steps)
        fall = (1 + math.cos(math.pi * (share - CLIMB) / (1 - CLIMB))) / 2
        return schedule.rate * (share / CLIMB if share < CLIMB else fall)
    rate, best, stale = schedule.rate, -math.inf, 0
    for epoch in history if schedule.policy == "plateau" else []:
        stale = 0 if epoch["accuracy"] > best else stale + 1
        best = max(best, epoch["accuracy"])
        if stale == schedule.patience:
            rate, stale = rate / 2, 0
    return rate


class _Replayed:
    """A step that turns into a CUDA graph: these networks are too small to hide the cost of launches."""

    def __init__(self, step: Callable[[], None]) -> None:
        torch.backends.cudnn.benchmark = True
        self._step = step
        self._calls = 0
        self._stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._graph = torch.cuda.CUDAGraph()

    def __call__(self) -> None:
        self._calls += 1
        if self._calls <= EAGER_STEPS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._step()
            torch.cuda.current_stream().wait_stream(self._stream)
            return
        if self._calls == EAGER_STEPS + 1:
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._step()
        self._graph.replay()


def _adamw(network: nn.Module, schedule: Schedule, device: torch.device) -> torch.optim.AdamW:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    groups: list[dict[str, Any]] = [
        {"params": [parameter for parameter in trained if parameter.ndim > 1]},
        {"params": [parameter for parameter in trained if parameter.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, schedule.rate, weight_decay=schedule.decay, fused=device.type != "mps")


def _resume(
    folder: Path, network: nn.Module, optimiser: torch.optim.Optimizer, identity: dict[str, object]
) -> list[Epoch]:
    if not (folder / "checkpoint").exists():
        return []
    state = torch.load(folder / "checkpoint", map_location="cpu", weights_only=True)
    # A checkpoint of version 0.3.0 has no fingerprint.
    if any(state.get(key, value) != value for key, value in identity.items()):
        raise InktraceError(
            f"{folder} holds a run with other settings or data. Choose another folder, or remove that one."
        )
    network.load_state_dict(state["network"])
    optimiser.load_state_dict(state["optimiser"])
    history: list[Epoch] = state["history"]
    _write_history(folder, history)
    return history


def _checkpoint(
    folder: Path,
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    identity: dict[str, object],
    history: list[Epoch],
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    state = identity | {
        "network": network.state_dict(),
        "optimiser": optimiser.state_dict(),
        "history": history,
    }
    with replacing(folder / "checkpoint") as file:
        torch.save(state, file)
    _write_history(folder, history)


def _write_history(folder: Path, history: list[Epoch]) -> None:
    with replacing(folder / "history.jsonl") as file:
        file.writelines(f"{json.dumps(epoch)}\n".encode() for epoch in history)


def _shapes(network: nn.Module) -> list[list[int]]:
    return [list(parameter.shape) for parameter in network.parameters()]
