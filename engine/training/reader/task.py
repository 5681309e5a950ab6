"""The page reader's losses, and the run that trains it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import joblib
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.arrays import Array
from engine.data.pages import marked_pages
from engine.ink.maps import KIND, NETWORKS
from engine.nets.export import export_graph
from engine.nets.reader import Segmenter, Surveyor
from engine.nets.sizes import READER_STRIDE
from engine.nets.weights import load_weights, save_weights
from engine.progress import Progress
from engine.training.device import memory_format, on_device, pick_device
from engine.training.loop import Epoch, Schedule, train
from engine.training.reader.compose import Compositor
from engine.training.reader.examples import Examples, turned_pair
from engine.training.reader.scene import HAND, PAPER, PRINT
from engine.training.reader.sheets import labelled_sheet
from engine.training.reader.strips import hand_strips, print_strips

VALIDATION_EVERY = 14
"""One in so many of the real pages is kept back, to watch the run and to choose thresholds by."""


SCHEDULE = Schedule(epochs=40, steps=250, batch=8, rate=4e-3, decay=0.02)


class ReaderTask:
    on_host = True

    def __init__(self, network: nn.ModuleDict, training: Examples, validation: Examples) -> None:
        self.network, self._training, self._validation = network, training, validation
        # Hashing the gigabytes of pages themselves would take a minute.
        self.fingerprint = repr(
            [[sheet.size for sheet in sheets] for sheets in training.sheets.values()]
            + [[len(strip.words) for strip in training.compositor.hands + training.compositor.prints]]
        )

    def loss(self, batch: int) -> Tensor:
        random = np.random.default_rng(int(torch.randint(2**62, ())))
        return torch.stack(list(self._losses(self._training, random, batch).values())).sum()

    def validate(self) -> dict[str, float]:
        batches = [self._losses(self._validation, np.random.default_rng(seed), 16) for seed in range(6)]
        losses = {name: float(np.mean([float(batch[name]) for batch in batches])) for name in batches[0]}
        return losses | {"accuracy": float(np.exp(-losses["lines"]))}

    def _losses(self, examples: Examples, random: np.random.Generator, batch: int) -> dict[str, Tensor]:
        """The surveyor sees parts of the segmenter's examples, and of half as many of any size."""
        posed = [examples.draw(random, posed=True) for _ in range(batch)]
        surveyed = 2 * posed + [examples.draw(random, posed=False) for _ in posed[::2]]
        picture, lines, ink = self._stacked([example[:3] for example in posed])
        line_logits, ink_logits = self.network["segmenter"](picture)
        kept, weight = ink.unbind(1)
        picture, cells, pose = self._stacked(
            [part for whole in surveyed for part in turned_pair(whole, random)]
        )
        return {
            "lines": 5 * line_loss(line_logits.float(), lines),
            "ink": 14 * (functional.softplus(ink_logits[:, 0].float() * (1 - 2 * kept)) * weight).mean(),
        } | survey_losses(self.network["surveyor"](picture).float(), cells, pose)

    def _stacked(self, rows: Sequence[tuple[Array, ...]]) -> list[Tensor]:
        device = next(self.network.parameters()).device
        picture, *rest = (torch.from_numpy(np.array(part)).to(device) for part in zip(*rows, strict=True))
        return [picture.to(memory_format=memory_format(device)), *rest]


def line_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy for partial labels (Cour et al. 2011): of all the allowed classes together."""
    allowed = torch.stack([labels & label for label in (PAPER, HAND, PRINT)], dim=1) > 0
    return -torch.log((logits.softmax(dim=1) * allowed).sum(dim=1) + 1e-6).mean()


def survey_losses(survey: Tensor, cells: Tensor, pose: Tensor) -> dict[str, Tensor]:
    """Size, direction and polarity are asked only of cells that have writing."""
    size, cos, sin, cos2, sin2, negative = survey[:, 2:].unbind(1)
    angle, directed, light = pose[:, :, None, None].unbind(1)
    written = (cells[:, :2].amax(dim=1) == 1).float()
    # Each example counts about the same, however much of it is written on.
    weight = written / (written.sum(dim=(1, 2), keepdim=True) + 8) / len(written)
    each = {
        "size": functional.smooth_l1_loss(size, cells[:, 2], reduction="none", beta=0.2) * 1.5,
        "up": functional.softplus(-(cos * angle.cos() + sin * angle.sin())) * directed * 3,
        "axis": ((cos2 - (2 * angle).cos()).square() + (sin2 - (2 * angle).sin()).square()) * 0.4,
        "polarity": functional.softplus(negative * (1 - 2 * light)) * 0.3,
    }
    presence = functional.binary_cross_entropy_with_logits(survey[:, :2], cells[:, :2])
    return {"presence": presence} | {name: (loss * weight).sum() for name, loss in each.items()}


def gather_examples(fonts: Path, cache: Path) -> tuple[Examples, Examples]:
    """For training and for validation. No unseen page or writer is in either."""
    memory = joblib.Memory(cache, mmap_mode="r", verbose=0)
    compositor = Compositor(
        memory.cache(hand_strips)(fonts, np.random.default_rng(0)),
        memory.cache(print_strips)(fonts, np.random.default_rng(1)),
    )
    sheets = defaultdict(list)
    for page in marked_pages():
        if not page.unseen:
            sheets[page.kind].append(memory.cache(labelled_sheet)(page))
    kept_back = {kind: own[VALIDATION_EVERY // 2 :: VALIDATION_EVERY] for kind, own in sheets.items()}
    training = {
        kind: [sheet for sheet in own if sheet not in kept_back[kind]] for kind, own in sheets.items()
    }
    return Examples(compositor, training), Examples(
        compositor, {k: kept_back[k] or sheets[k] for k in sheets}
    )


def train_reader(
    examples: tuple[Examples, Examples],
    schedule: Schedule,
    start: Path | None,
    folder: Path,
    progress: Progress,
) -> list[Epoch]:
    """Train, or go on training, in `folder`, and leave the reader there. `start` holds another reader."""
    torch.manual_seed(schedule.seed)
    torch.set_flush_denormal(True)
    network = reader_networks()
    for name in NETWORKS if start else ():
        load_weights(Path(start or "", f"{name}.safetensors"), network[name], KIND)
    history = train(ReaderTask(on_device(network, pick_device()), *examples), schedule, folder, progress)
    export_reader(network, folder)
    return history


def reader_networks() -> nn.ModuleDict:
    return nn.ModuleDict({"surveyor": Surveyor(), "segmenter": Segmenter()})


def export_reader(networks: nn.ModuleDict, folder: Path) -> None:
    example = {"picture": torch.zeros(1, 2, 4 * READER_STRIDE, 6 * READER_STRIDE)}
    for name, network in networks.items():
        save_weights(folder / f"{name}.safetensors", network, {"kind": KIND})
        export_graph(
            network, folder / f"{name}.onnx", example, {"picture": {2: READER_STRIDE, 3: READER_STRIDE}}
        )
