"""Teaches twin networks whether two drawings show the same character."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.arrays import Array
from engine.nets.siamese import KochNetwork
from engine.training.device import pick_device

# Five of the 30 background alphabets: enough to tell recipes apart.
HOLD_OUT_EVERY = 6
# A character turned or mirrored counts as another character, which gives eight times the classes.
POSES = 8
# On the held-out alphabets, 8 and 16 came within a point of each other.
SCALE = 12.0


class PairTask:
    """Omniglot as a `Task`: each drawing must pick its twin from a batch of other characters.

    `network` maps (batch, 1, side, side) ink in 0..1 to (batch, features). `drawings` is (characters,
    drawers, side, side) uint8 ink, and `alphabets` names each character's alphabet. Some alphabets are
    never trained on, and give the validation accuracy. `scale` is the inverse temperature of the cosines.
    """

    def __init__(self, network: nn.Module, drawings: Array, alphabets: Sequence[str], scale: float = SCALE):
        device = pick_device()
        self.network = network.to(device)
        self.scale = torch.tensor(scale, device=device)
        held_out = sorted(set(alphabets))[::HOLD_OUT_EVERY]
        self.held_out = [
            torch.from_numpy(drawings[np.equal(alphabets, name)]).to(device) for name in held_out
        ]
        upright = torch.from_numpy(drawings[~np.isin(alphabets, held_out)]).to(device)
        self.drawings = torch.cat(
            [side.rot90(turns, (2, 3)) for side in (upright, upright.flip(3)) for turns in range(POSES // 2)]
        )

    def loss(self, batch: int) -> Tensor:
        """The contrastive loss of van den Oord et al. (2018, eq. 4) over `batch` pairs."""
        classes, drawers = self.drawings.shape[:2]
        device = self.drawings.device
        character = torch.randint(classes, (batch,), device=device)
        first = torch.randint(drawers, (batch,), device=device)
        second = another(first, drawers)
        ink = self.drawings[character.repeat(2), torch.cat([first, second])][:, None] / 255
        features = self.network(distort(ink))
        with torch.autocast(device.type, enabled=False):
            left, right = functional.normalize(features.float()).chunk(2)
            twin = torch.arange(batch, device=device)
            drawn_twice = (character[:, None] == character) & (twin[:, None] != twin)
            logits = (self.scale * left @ right.T).masked_fill(drawn_twice, -torch.inf)
            return (functional.cross_entropy(logits, twin) + functional.cross_entropy(logits.T, twin)) / 2

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        """One-shot accuracy among all the characters of an alphabet, for every two drawers."""
        self.network.eval()
        accuracies = []
        for drawings in self.held_out:
            characters, drawers = drawings.shape[:2]
            features = self.network(drawings.flatten(0, 1)[:, None] / 255).float()
            vectors = functional.normalize(features).reshape(characters, drawers, -1)
            chosen = torch.einsum("qaf,sbf->abqs", vectors, vectors).argmax(3)
            right = (chosen == torch.arange(characters, device=chosen.device)).float().mean(2)
            accuracies.append(float((right.sum() - right.trace()) / (drawers * (drawers - 1))))
        return {"accuracy": float(np.mean(accuracies))}


class KochTask:
    """The numeral paper's section III: binary cross-entropy on pairs of digits, half of them alike.

    `glyphs` is (digits, images, 105, 105) uint8 ink. The last sixth of each digit's images validate.
    """

    def __init__(self, network: KochNetwork, glyphs: Array):
        device = pick_device()
        self.network: nn.Module = network.to(device)
        cut = glyphs.shape[1] * 5 // 6
        self.training, self.held_out = torch.from_numpy(glyphs).to(device).tensor_split([cut], dim=1)

    def loss(self, batch: int) -> Tensor:
        return functional.binary_cross_entropy_with_logits(*self._judge(self.training, batch))

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        self.network.eval()
        logits, alike = self._judge(self.held_out, min(1024, self.held_out.shape[:2].numel()))
        return {
            "accuracy": float(((logits > 0) == alike).float().mean()),
            "validation_loss": float(functional.binary_cross_entropy_with_logits(logits, alike)),
        }

    def _judge(self, glyphs: Tensor, pairs: int) -> tuple[Tensor, Tensor]:
        """The network's logits for random pairs, and 1 where a pair shows one digit: both (pairs,)."""
        digits, images = glyphs.shape[:2]
        digit = torch.randint(digits, (pairs,), device=glyphs.device)
        image = torch.randint(images, (pairs,), device=glyphs.device)
        alike = torch.arange(pairs, device=glyphs.device) % 2 == 0
        first = glyphs[digit, image]
        second = glyphs[torch.where(alike, digit, another(digit, digits)), another(image, images)]
        return self.network(first[:, None] / 255, second[:, None] / 255).float(), alike.float()


def another(index: Tensor, count: int) -> Tensor:
    """For each index below `count`, a random different one."""
    return (index + torch.randint_like(index, 1, count)) % count


def distort(ink: Tensor) -> Tensor:
    """Slants, stretches, shifts and bends (batch, 1, side, side) ink, as another hand would."""
    batch, _, side, _ = ink.shape
    with torch.autocast(ink.device.type, enabled=False):
        affine = torch.eye(2, 3, device=ink.device) + 0.1 * torch.randn(batch, 2, 3, device=ink.device)
        bend = functional.interpolate(
            0.05 * torch.randn(batch, 2, 4, 4, device=ink.device), side, mode="bilinear", align_corners=True
        )
        axis = torch.linspace(-1, 1, side, device=ink.device)
        x, y = torch.meshgrid(axis, axis, indexing="xy")
        weights = affine[..., None, None]
        grid = weights[:, :, 0] * x + weights[:, :, 1] * y + weights[:, :, 2] / 2 + bend
        return functional.grid_sample(ink, grid.permute(0, 2, 3, 1), align_corners=True)
