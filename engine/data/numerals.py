"""Sets of digits, and the published ones that the atlas is built from."""

from dataclasses import dataclass, field
from pathlib import Path

from engine.arrays import Grey
from engine.errors import InktraceError
from engine.ink.read import decode, naming
from engine.places import data_folder
from engine.sheets import read_records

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
    table, columns = data_file("numerals.csv"), ("id", "language", "script", "original_publisher", "licence")
    sources = {}
    with naming(str(table)):
        for line, row in read_records(table.read_bytes(), columns):
            id, language, script, publisher, terms = row.values()
            if id not in sets:
                raise InktraceError(f"line {line} names the set {id!r}, which numerals.parquet lacks")
            sources[Source(id, LANGUAGES.get(language, language), script, publisher, terms)] = sets[id]
    return sources


def read_sets(path: Path) -> dict[str, DigitSet]:
    """The sets in a Parquet file with the columns `source`, `digit` and `image`, each in order of digit."""
    import pandas as pd  # Slow to import, and the atlas itself needs only the classes above.

    rows = pd.read_parquet(path).sort_values("digit", kind="stable")
    return {
        source: DigitSet(tuple(group.digit), tuple(map(decode, group.image)))
        for source, group in rows.groupby("source")
    }
