"""Training the default encoder: a cosine classifier over writers, on each word and on every fragment."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from engine.arrays import Array, Ink
from engine.errors import InktraceError
from engine.ink.canvas import at_size
from engine.ink.captures import recaptured
from engine.nets.encoder import NECK, Encoder, ink_shares
from engine.nets.export import export_encoder
from engine.nets.runtime import KIND, WEIGHTS
from engine.nets.sizes import CELL
from engine.nets.weights import load_weights
from engine.parallel import in_parallel
from engine.progress import Progress, silent
from engine.training.augment import TWINS, Pack, blank_cells, make_twins, vary_tone
from engine.training.corpus import Labelled
from engine.training.device import memory_format, mixed_precision, on_device, pick_device
from engine.training.loop import Epoch, Schedule, train

# The additive-margin softmax of Wang et al. (2018, CosFace), with smoothed labels.
SCALE, MARGIN, SMOOTHING = 24, 0.1, 0.1
EMBEDDING = 256
# A writer with more words than this is drawn only by the root of their number.
PLENTY = 40
# A writer seen on several pages shows what lasts from one sitting to the next, and is drawn so much oftener.
SEVERAL_PAGES = 2
# Each epoch prepares its own words, and shows each about so many times, in different windows.
SHOWINGS = 3
# So many of a writer's words set that writer's first centre, and so many words validate an epoch.
IMPRINTED, VALIDATED = 6, 3000
# A glimpse is this share of a window's height and width, and with glimpses so many fragments are scored.
GLIMPSE, SCORED = 2 / 3, 6


@dataclass(frozen=True)
class Recipe:
    """`size` is the letter size on the canvas, and `window` the height and width of a training crop.

    `spoilt` is the share of words shown under another capture. `fixed_scale` trusts every image to have
    one resolution. `twins` adds mirrored hands as further writers, which repays only a long run.
    `glimpses` is the share of the epochs, from the first, that see only a small part of each window:
    they teach more for the time. Training starts from the model in the folder `start`, or else from
    `backbone`, which names ImageNet weights on the Hugging Face hub. `frozen_stem` leaves the layers
    through the first stage as they are, which saves a third of the time.
    """

    schedule: Schedule
    size: float = 38
    window: tuple[int, int] = (96, 176)
    spoilt: float = 0.5
    fixed_scale: bool = False
    twins: bool = True
    glimpses: float = 0.9
    backbone: str | None = "timm/resnet18.a1_in1k"
    start: Path | None = None
    frozen_stem: bool = False


DEFAULT = Recipe(Schedule(epochs=20, steps=1000, batch=96, rate=2e-3, decay=0.05))
FINE_TUNING = Recipe(Schedule(epochs=10, steps=400, batch=96, rate=7e-4, decay=0.05), twins=False)


def tuning(start: Path, showings: int) -> Recipe:
    """Gentle, so that a few writers do not undo what thousands taught, and for about so many words."""
    epochs, batch = 4, 32
    schedule = Schedule(epochs, math.ceil(showings / epochs / batch), batch, rate=1e-4, decay=0.05)
    return replace(FINE_TUNING, schedule=schedule, start=start, frozen_stem=True)


def train_encoder(
    recipe: Recipe,
    training: Labelled,
    validation: Labelled | None,
    folder: Path,
    progress: Progress = silent,
) -> list[Epoch]:
    """Train or resume in `folder`, and leave the encoder there, ready for `Runtime`."""
    task = WriterTask(recipe, training, validation)
    history = train(task, recipe.schedule, folder, progress, until=0)
    if recipe.start and not history:
        task.imprint()
    for epoch in range(len(history), recipe.schedule.epochs):
        task.deal(epoch)
        history = train(task, recipe.schedule, folder, progress, until=epoch + 1)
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
        neck = self.encoder.maps(windows.contiguous(memory_format=memory_format(windows.device)))[-1]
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


def chances(training: Labelled) -> Array:
    """(words,): how likely each is to be drawn."""
    words = Counter(training.writers)
    pages = Counter(writer for writer, _ in set(zip(training.writers, training.pages or (), strict=False)))
    of_writer = {
        writer: min(1, np.sqrt(PLENTY / count)) * (SEVERAL_PAGES if pages[writer] > 1 else 1)
        for writer, count in words.items()
    }
    weights = np.array([of_writer[writer] for writer in training.writers])
    return np.asarray(weights / weights.sum())


class WriterTask:
    def __init__(self, recipe: Recipe, training: Labelled, validation: Labelled | None) -> None:
        names, self._classes = np.unique(training.writers, return_inverse=True)
        if len(names) < 2:
            raise InktraceError("training needs the words of at least two writers")
        torch.manual_seed(recipe.schedule.seed)
        self.network = Classifier((TWINS if recipe.twins else 1) * len(names))
        if recipe.start:
            load_weights(recipe.start / WEIGHTS, self.network.encoder, KIND)
        elif recipe.backbone:
            self.network.encoder.start_from_imagenet(_download(recipe.backbone))
        stem = self.network.encoder.conv1, self.network.encoder.bn1, self.network.encoder.layer1
        self._frozen = [part.requires_grad_(False) for part in stem] if recipe.frozen_stem else []
        self._device = pick_device()
        on_device(self.network, self._device)
        self._recipe, self._words, self._chances = recipe, training.words, chances(training)
        self.fingerprint = recipe, [int(word.sum()) for word in training.words], self._classes
        self._validation = None
        if validation:
            some = slice(None, None, len(validation.words) // VALIDATED + 1)
            labels = np.unique(validation.writers[some], return_inverse=True)[1]
            self._validation = self._packed(validation.words[some]), torch.from_numpy(labels)

    def deal(self, epoch: int) -> None:
        """Draw an epoch's words and capture them afresh, so that memory does not grow with the corpus."""
        schedule = self._recipe.schedule
        random = np.random.default_rng([schedule.seed, epoch])
        picks = random.choice(len(self._words), schedule.steps * schedule.batch // SHOWINGS, p=self._chances)
        seeds = random.integers(1, 2**31, len(picks)) * (random.random(len(picks)) < self._recipe.spoilt)
        self._pack = self._packed([self._words[pick] for pick in picks.tolist()], seeds.tolist())
        self._labels = torch.from_numpy(self._classes[picks]).to(self._device)
        self.glimpsing = epoch < int(self._recipe.glimpses * schedule.epochs)

    @torch.no_grad()
    def imprint(self) -> None:
        """Start each writer's centre among that writer's words (Qi et al. 2018).

        A random head's first gradients would undo what a trained encoder knows.
        """
        order = np.random.default_rng(self._recipe.schedule.seed).permutation(len(self._words))
        order = order[self._classes[order].argsort(kind="stable")]
        ranks = np.arange(len(order)) - self._classes[order].searchsorted(self._classes[order])
        picks = order[ranks < IMPRINTED]
        self.network.eval()
        with mixed_precision(self._device):
            words = self._embedded(self._packed([self._words[pick] for pick in picks.tolist()]), GLIMPSE)
        self.network.embed.bias -= words.mean(0)  # type: ignore[operator]
        centres = self.network.centres[:: TWINS if self._recipe.twins else 1]
        labels = torch.from_numpy(self._classes[picks]).to(self._device)
        sums = torch.zeros_like(centres).index_add_(0, labels, F.normalize(words - words.mean(0), dim=1))
        centres.copy_(F.normalize(sums, dim=1) * centres.norm(dim=1, keepdim=True))

    def loss(self, batch: int) -> Tensor:
        for part in self._frozen:
            part.eval()
        picks = torch.randint(len(self._labels), (batch,), device=self._device)
        labels = self._labels[picks]
        windows = self._pack.windows(picks, *self._window(GLIMPSE if self.glimpsing else 1), jitter=True)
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
        pack, labels = self._validation
        with mixed_precision(self._device):
            words = F.normalize(self._embedded(pack, 1), dim=1).cpu()
        sums = F.one_hot(labels).T.float() @ words
        own = F.cosine_similarity(words, sums[labels] - words)
        cosines = (words @ F.normalize(sums, dim=1).T).scatter(1, labels[:, None], own[:, None])
        return {"accuracy": (cosines.argmax(1) == labels).float().mean().item()}

    def _window(self, share: float) -> tuple[int, int]:
        height, width = (CELL * round(share * side / CELL) for side in self._recipe.window)
        return height, width

    def _packed(self, words: Sequence[Ink], seeds: Sequence[int] | None = None) -> Pack:
        """A word with a seed other than 0 is recaptured."""
        recipe, seeded = self._recipe, list(zip(words, seeds or [0] * len(words), strict=True))

        def prepare(start: int) -> list[Ink]:
            inks = (recaptured(ink, seed) if seed else ink for ink, seed in seeded[start : start + 100])
            return [at_size(ink, recipe.size, recipe.fixed_scale) for ink in inks]

        hundreds = in_parallel(prepare, range(0, len(seeded), 100))
        return Pack([ink for hundred in hundreds for ink in hundred], self._device)

    def _embedded(self, pack: Pack, share: float) -> Tensor:
        """(words, EMBEDDING), from this share of a window at the middle of each."""
        parts = []
        for picks in torch.split(
            torch.arange(len(pack.starts), device=self._device), self._recipe.schedule.batch
        ):
            cells, shares = self.network(pack.windows(picks, *self._window(share), jitter=False))
            parts.append((cells * shares[..., None]).sum(1).float())
        return torch.cat(parts)


def _download(backbone: str) -> dict[str, Tensor]:
    from huggingface_hub import hf_hub_download

    try:
        return load_file(hf_hub_download(backbone, "model.safetensors"))
    except OSError as error:
        raise InktraceError(f"{backbone} can't be downloaded; --from-scratch trains without it") from error
