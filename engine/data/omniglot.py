"""Omniglot (Lake, Salakhutdinov and Tenenbaum): characters of 50 alphabets, each drawn by 20 people."""

from dataclasses import dataclass

import pyarrow.parquet as pq

from engine.arrays import Grey
from engine.data.numerals import data_file
from engine.ink.read import decode


@dataclass(frozen=True)
class Character:
    alphabet: str
    drawings: tuple[Grey, ...]


@dataclass(frozen=True)
class Run:
    """A one-shot trial: `queries[i]` shows the character of `supports[i]`, drawn by someone else."""

    supports: tuple[Grey, ...]
    queries: tuple[Grey, ...]


def read_background() -> list[Character]:
    """The characters that may be trained on. The one-shot runs come from other alphabets."""
    rows = pq.read_table(data_file("omniglot.parquet"), filters=[("split", "=", "background")]).to_pandas()
    return [
        Character(alphabet, tuple(map(decode, drawings.sort_values("drawer").image)))
        for (alphabet, _), drawings in rows.groupby(["alphabet", "character"])
    ]


def read_runs() -> list[Run]:
    rows = pq.read_table(data_file("omniglot-runs.parquet")).to_pandas().sort_values("label")
    return [
        Run(*(tuple(map(decode, run[run.role == role].image)) for role in ("support", "query")))
        for _, run in rows.groupby("run")
    ]
