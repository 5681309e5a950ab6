"""The default model: from a word's ink to its vector."""

import hashlib
import json
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from engine.arrays import Array, Ink
from engine.nets.runtime import WEIGHTS
from engine.places import ARTIFACTS
from engine.writers.calibration import FILE, Calibration
from engine.writers.features import Reader, photographed

FIGURES = "figures.json"
# Up to so many words repay a close look. More of them even out each other's errors.
FEW = 6


class Model:
    """An encoder with its calibration, as `inktrace train` leaves them in a folder. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.reader = Reader(folder)
        self.calibration = Calibration.load(folder)
        digest = hashlib.sha256((folder / WEIGHTS).read_bytes())
        digest.update((folder / FILE).read_bytes())
        digest.update(self.reader.runtime.quick_graph)
        self.hash = digest.hexdigest()[:16]
        """Changes whenever the vectors or the answers would."""

    def glance(self, inks: Sequence[Ink]) -> Array:
        """(words, dimensions + 1), as fast as can be. `space` says what a vector holds."""
        return self.calibration.space.vectors(*self.reader.features(inks, "quick"))

    def embed(self, inks: Sequence[Ink]) -> Array:
        """Likewise, with all the care that this much questioned writing repays."""
        return self.calibration.space.vectors(*self._careful(inks))

    def embed_known(self, inks: Sequence[Ink]) -> Array:
        """Likewise for enrolment: each word is averaged with a spoilt copy, so that a photo finds it too."""
        (clean, amounts), (spoilt, _) = self._careful(inks), self.reader.features(photographed(inks))
        return self.calibration.space.vectors((clean + spoilt) / 2, amounts)

    def _careful(self, inks: Sequence[Ink]) -> tuple[Array, Array]:
        return self.reader.features(inks, "close" if len(inks) <= FEW else "plain")

    def scorecard(self) -> dict[str, Any]:
        """What `inktrace evaluate --all --save` measured of this very model, or nothing."""
        path = self.folder / FIGURES
        saved = json.loads(path.read_text("utf-8")) if path.exists() else {}
        return saved if saved.get("model") == self.hash else {}


def default_model() -> Model:
    """The one in the folder `INKTRACE_MODEL`, or else the shipped one."""
    return _load(Path(os.environ.get("INKTRACE_MODEL") or ARTIFACTS / "encoder").expanduser())


_load = cache(Model)
