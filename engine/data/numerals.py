"""Sets of digits, and the published ones that the atlas is built from."""

import csv
from dataclasses import dataclass, field
from pathlib import Path

from engine.arrays import Grey
from engine.errors import InktraceError
from engine.ink.read import decode
from engine.places import data_folder

DIGITS = range(10)
# The paper's name for the first; the second is one set of numerals, best known by its older language.
LANGUAGES = {"Hindi/Nepali": "Devanagari", "Ge'ez/Amharic": "Ge'ez"}


@dataclass(frozen=True)
class Source:
    """Where digits come from. A `typeset` one was rendered from fonts; an `added` one is the user's."""

    id: str
    language: str
    script: str
    publisher: str = ""
    terms: str = ""
    typeset: bool = False
    added: bool = False


@dataclass(frozen=True)
class DigitSet:
    """Pictures of one script's digits: `pictures[i]` shows the value `digits[i]`."""

    digits: tuple[int, ...]
    pictures: tuple[Grey, ...] = field(repr=False)
    notices: tuple[str, ...] = ()


def data_file(name: str) -> Path:
    path = data_folder() / name
    if not path.is_file():
        raise InktraceError(f"There is no {name} in {path.parent}. Set INKTRACE_DATA to its folder.")
    return path


def read_handwritten() -> dict[Source, DigitSet]:
    """The sources in `numerals.csv`, with their digits from `numerals.parquet`."""
    sets = read_sets(data_file("numerals.parquet"))
    with data_file("numerals.csv").open(encoding="utf-8", newline="") as file:
        return {
            Source(
                row["id"],
                LANGUAGES.get(row["language"], row["language"]),
                row["script"],
                row["original_publisher"],
                row["licence"],
            ): sets[row["id"]]
            for row in csv.DictReader(file)
        }


def read_sets(path: Path) -> dict[str, DigitSet]:
    """The sets in a Parquet file with the columns `source`, `digit` and `image`, each in order of digit."""
    import pandas as pd  # Slow to import, and the atlas itself needs only the classes above.

    rows = pd.read_parquet(path).sort_values("digit", kind="stable")
    return {
        source: DigitSet(tuple(group.digit), tuple(map(decode, group.image)))
        for source, group in rows.groupby("source")
    }
