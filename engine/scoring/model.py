"""A model: an encoder and its scorer, as `inktrace train` leaves them in a folder."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from engine.arrays import Array, Ink
from engine.errors import InktraceError
from engine.ink.files import typed_path
from engine.ink.maps import reader_hash
from engine.nets.runtime import read_tensors
from engine.outputs import replacing
from engine.places import ARTIFACTS
from engine.scoring.copies import shape_of
from engine.scoring.embeddings import Projection, Template
from engine.scoring.features import FEW, Extractor
from engine.scoring.reference import Reference
from engine.scoring.scorer import Scorer

FILE, KIND, FIGURES = "scorer.safetensors", "writer-scorer-1", "figures.json"


@dataclass(frozen=True, eq=False)
class Backend:
    """All that `fit` learns. `population` says in words whose writing the `reference` holds."""

    projection: Projection
    scorer: Scorer
    reference: Reference
    population: str

    def log10_lr(self, templates: Sequence[Template], probes: Sequence[Template]) -> Array:
        """(probes, templates), within the reference's bounds."""
        known, asked = self.scorer.side(templates), self.scorer.side(probes)
        ratios = self.scorer.llr(known, asked) / np.float32(np.log(10))
        return self.reference.bounded(ratios, known.scarcity + asked.scarcity[:, None])

    def save(self, folder: Path) -> None:
        """Half precision for the large arrays: their rounding is far below a word's own noise."""
        parts = self.projection, self.scorer, self.reference
        arrays = {field.name: getattr(part, field.name) for part in parts for field in fields(part)}
        halved = {name: np.ascontiguousarray(a, "f2" if a.ndim > 1 else "f4") for name, a in arrays.items()}
        with replacing(folder / FILE) as file:
            file.write(save(halved, {"kind": KIND, "population": self.population}))

    @classmethod
    def load(cls, folder: Path) -> "Backend":
        if not (folder / FILE).exists():
            raise InktraceError(
                f"The model in {folder} needs a new scorer: run `inktrace train calibrate` on it."
            )
        arrays, metadata = read_tensors(folder / FILE, KIND)
        singles = {name: a.astype("f4", order="F" if name == "matrix" else "C") for name, a in arrays.items()}
        kinds = Projection, Scorer, Reference
        parts: list[Any] = [kind(*(singles[field.name] for field in fields(kind))) for kind in kinds]
        return cls(parts[0], parts[1], parts[2], metadata["population"])


class Model:
    """Threads may share one."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.extractor, self.backend = folder, Extractor(folder), Backend.load(folder)
        parts = self.extractor.hash.encode(), reader_hash().encode(), (folder / FILE).read_bytes()
        self.hash = hashlib.sha256(b"".join(parts)).hexdigest()[:16]
        """Changes whenever the words, their embeddings or the answers would."""

    def embed(self, inks: Sequence[Ink], quick: bool = False) -> Array:
        """(words,) of `EMBEDDING`. A `FEW` words are augmented, unless `quick`."""
        words = self.backend.projection(*self.extractor.features(inks, not quick and len(inks) <= FEW))
        words["shape"] = [shape_of(ink) for ink in inks]
        return words

    def scorecard(self) -> dict[str, Any]:
        """What `inktrace evaluate --all --save` measured of this very model, or nothing."""
        path = self.folder / FIGURES
        saved = json.loads(path.read_text("utf-8")) if path.exists() else {}
        return saved if saved.get("model") == self.hash else {}


def default_model() -> Model:
    """The one in the folder `INKTRACE_MODEL`, or else the shipped one."""
    return _load(typed_path(os.environ.get("INKTRACE_MODEL") or ARTIFACTS / "encoder"))


_load = cache(Model)
