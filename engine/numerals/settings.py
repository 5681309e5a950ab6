"""What a person can choose about a tree."""

from dataclasses import dataclass
from typing import Literal

MethodName = Literal["default", "paper"]
Level = Literal["language", "source"]
Linkage = Literal["average", "weighted", "complete", "single"]

MAX_PAIRS = 2_000


@dataclass(frozen=True)
class Settings:
    """`scripts` are labels at the chosen level, or None for all.

    With `pairs`, similarity is the paper's estimate from that many pairs of each digit. Without, it is the
    exact mean. `average` linkage is UPGMA.
    """

    method: MethodName = "default"
    level: Level = "language"
    scripts: tuple[str, ...] | None = None
    digits: tuple[int, ...] = (0, 1, 2, 3, 4, 5, 6, 7, 8, 9)
    linkage: Linkage = "average"
    pairs: int | None = None
    seed: int = 0
