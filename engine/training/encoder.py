"""Training the default encoder: a cosine classifier over writers, on each word and on every fragment."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from joblib import Parallel, delayed
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from engine.arrays import Ink
from engine.errors import InktraceError
from engine.ink.canvas import at_size
from engine.ink.degrade import other_pen, rephotographed
from engine.nets.encoder import NECK, Encoder, ink_shares
from engine.nets.export import export_encoder
from engine.nets.sizes import CELL
from engine.progress import Progress, silent
from engine.training.augment import TWINS, Pack, blank_cells, make_twins, vary_tone
from engine.training.loop import Epoch, Schedule, pick_device, train

# The additive-margin softmax of Wang et al. (2018, CosFace), with smoothed labels.
SCALE, MARGIN, SMOOTHING = 24, 0.1, 0.1
EMBEDDING = 256
# A writer with more words than this is drawn only by the root of their number.
PLENTY = 60
SPOILT_COPIES = 3
# A glimpse is this share of a window's height and width, and with glimpses so many fragments are scored.
GLIMPSE, SCORED = 2 / 3, 6


@dataclass(frozen=True)
class Recipe:
    """`size` is the letter size on the canvas, and `window` the height and width of a training crop.

    `spoilt` is the share of words shown through a poor camera or in another pen. `fixed_scale` trusts
    every image to have one resolution. `twins` adds mirrored hands as further writers, which repays only
    a long run. `glimpses` is the share of the epochs, from the first, that see only a small part of
    each window: they teach more for the time. `backbone` names ImageNet weights on the Hugging Face hub.
    """

    schedule: Schedule
    size: float = 38
    window: tuple[int, int] = (96, 176)
    spoilt: float = 0.5
    fixed_scale: bool = False
    twins: bool = True
    glimpses: float = 0.9
    backbone: str | None = "timm/resnet18.a1_in1k"


DEFAULT = Recipe(Schedule(epochs=20, steps=1000, batch=96, rate=2e-3, decay=0.05))


@dataclass(frozen=True)
class Labelled:
    words: Sequence[Ink]
    writers: Sequence[str]


def train_encoder(
    recipe: Recipe,
    training: Labelled,
    validation: Labelled | None,
    folder: Path,
    progress: Progress = silent,
) -> list[Epoch]:
    """Train or resume in `folder`, and leave the encoder there, ready for `Runtime`."""
    task = WriterTask(recipe, training, validation)
    train(task, recipe.schedule, folder, progress, until=int(recipe.glimpses * recipe.schedule.epochs))
    task.glimpsing = False
    history = train(task, recipe.schedule, folder, progress)
    metadata = {"size": str(recipe.size), "scale": "fixed" if recipe.fixed_scale else "own"}
    export_encoder(task.network.encoder, folder, metadata)
    return history


class Classifier(nn.Module):
    """The encoder under the head that trains it. The head is not shipped."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.embed = nn.Conv2d(NECK, EMBEDDING, 1)
        self.centres = nn.Parameter(0.05 * torch.randn(classes, EMBEDDING))

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """Fragments' embeddings (batch, fragments, EMBEDDING), and shares of the ink (batch, fragments)."""
        neck = self.encoder.maps(windows.contiguous(memory_format=torch.channels_last))[-1]
        return self.embed(neck).flatten(2).mT, ink_shares(windows).flatten(1)

    def cosines(self, embeddings: Tensor) -> Tensor:
        return F.linear(F.normalize(embeddings, dim=-1), F.normalize(self.centres, dim=-1)).float()


def writer_loss(word: Tensor, fragments: Tensor, shares: Tensor, labels: Tensor) -> Tensor:
    """From cosines to every class, of words (batch, classes) and of fragments (batch, fragments, classes)."""
    margins = torch.zeros_like(word).scatter_(1, labels[:, None], MARGIN)
    loss = F.cross_entropy(SCALE * (word - margins), labels, label_smoothing=SMOOTHING)
    logs = (SCALE * fragments).log_softmax(-1)
    right = logs.gather(2, labels[:, None, None].expand(-1, logs.shape[1], 1))[..., 0]
    return loss - (shares * right.lerp(logs.mean(-1), SMOOTHING)).sum(1).mean()


def draw_fragments(cells: Tensor, shares: Tensor) -> tuple[Tensor, Tensor]:
    """`SCORED` of each word's fragments, evenly through its ink, whose loss is on average that of all.

    With thousands of writers, scoring every fragment would take as long as the encoder does.
    """
    marks = torch.arange(SCORED, device=shares.device) + torch.rand_like(shares[:, :1])
    picks = torch.searchsorted(shares.cumsum(1), marks / SCORED).clamp_max(shares.shape[1] - 1)
    return cells.take_along_dim(picks[..., None], 1), shares.sum(1, keepdim=True).expand(-1, SCORED) / SCORED


class WriterTask:
    def __init__(self, recipe: Recipe, training: Labelled, validation: Labelled | None) -> None:
        device = pick_device()
        names, labels, counts = np.unique(training.writers, return_inverse=True, return_counts=True)
        if len(names) < 2:
            raise InktraceError("training needs the words of at least two writers")
        torch.manual_seed(recipe.schedule.seed)
        self.network = Classifier((TWINS if recipe.twins else 1) * len(names))
        if recipe.backbone:
            self.network.encoder.start_from_imagenet(_download(recipe.backbone))
        self.network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.glimpsing = recipe.glimpses > 0
        self._recipe = recipe
        self._labels = torch.from_numpy(labels).to(device)
        chances = np.minimum(1, np.sqrt(PLENTY / counts[labels]))
        self._ladder = torch.from_numpy(chances.cumsum() / chances.sum()).float().to(device)
        self._pack = _pack(training.words, recipe, spoil=recipe.spoilt > 0)
        self._validation = validation and (_pack(validation.words, recipe, spoil=False), validation.writers)

    def loss(self, batch: int) -> Tensor:
        word, spoil, copy = torch.rand(3, batch, device=self._labels.device)
        picks = torch.searchsorted(self._ladder, word).clamp_max(len(self._labels) - 1)
        labels = self._labels[picks]
        if self._recipe.spoilt:
            view = (spoil < self._recipe.spoilt) * (1 + (SPOILT_COPIES * copy).long())
            picks = (1 + SPOILT_COPIES) * picks + view
        share = GLIMPSE if self.glimpsing else 1
        height, width = (CELL * round(share * side / CELL) for side in self._recipe.window)
        windows = self._pack.windows(picks, height, width, jitter=True)
        if self._recipe.twins:
            windows, twin = make_twins(windows)
            labels = TWINS * labels + twin
        windows = vary_tone(windows) if self._recipe.spoilt else windows
        cells, shares = self.network(windows if self.glimpsing else blank_cells(windows))
        cosines = self.network.cosines((cells * shares[..., None]).sum(1))
        if self._recipe.glimpses:
            cells, shares = draw_fragments(cells, shares)
        return writer_loss(cosines, self.network.cosines(cells), shares, labels)

    def validate(self) -> dict[str, float]:
        """How often a validation word lies nearest to the mean of its own writer's other words."""
        if not self._validation:
            return {}
        pack, writers = self._validation
        labels = torch.from_numpy(np.unique(writers, return_inverse=True)[1]).to(self._labels.device)
        parts = []
        for picks in torch.split(
            torch.arange(len(labels), device=labels.device), self._recipe.schedule.batch
        ):
            cells, shares = self.network(pack.windows(picks, *self._recipe.window, jitter=False))
            parts.append(F.normalize((cells * shares[..., None]).sum(1), dim=1))
        words = torch.cat(parts)
        sums = F.one_hot(labels).T.float() @ words
        own = F.cosine_similarity(words, sums[labels] - words)
        cosines = (words @ F.normalize(sums, dim=1).T).scatter(1, labels[:, None], own[:, None])
        return {"accuracy": (cosines.argmax(1) == labels).float().mean().item()}


def _pack(words: Sequence[Ink], recipe: Recipe, spoil: bool) -> Pack:
    jobs = (
        delayed(_views)(ink, seed, recipe.size, recipe.fixed_scale, spoil) for seed, ink in enumerate(words)
    )
    return Pack([view for views in Parallel(n_jobs=-1)(jobs) for view in views], pick_device())


def _views(ink: Ink, seed: int, size: float, fixed: bool, spoil: bool) -> list[Ink]:
    """The word, then its spoilt copies. They pass through the product's own cleaning, as a photo would."""
    copies = [ink]
    if spoil:
        pen = other_pen(ink, seed)
        copies += [rephotographed(ink, 2 * seed), rephotographed(pen if seed % 2 else ink, 2 * seed + 1), pen]
    return [at_size(copy, size, fixed) for copy in copies]


def _download(backbone: str) -> dict[str, Tensor]:
    from huggingface_hub import hf_hub_download

    try:
        return load_file(hf_hub_download(backbone, "model.safetensors"))
    except OSError as error:
        raise InktraceError(f"{backbone} can't be downloaded; --from-scratch trains without it") from error
