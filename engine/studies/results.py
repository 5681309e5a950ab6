"""Study results on disk: a file of JSON lines for each study, shipped or the user's own."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from engine.nets.variants import SHIPPED
from engine.outputs import replacing
from engine.places import home
from engine.studies.plans import method_label

Row = dict[str, Any]
"""One result. docs/writer-paper.md lists the keys."""

IDENTITY = ("preset", "seed", "data", "trained_on", "method", "subset")


def result_files(study: str) -> dict[str, Path]:
    """By source. Either may be missing."""
    return {"shipped": SHIPPED / f"{study}.jsonl", "own": home() / "studies" / f"{study}.jsonl"}


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []


def results(study: str) -> list[Row]:
    """Every row of a study, with its `source`."""
    return [
        row | {"source": source} for source, path in result_files(study).items() for row in read_rows(path)
    ]


def record(path: Path, rows: Sequence[Row]) -> None:
    """Adds rows to a file, each in place of any earlier measurement of the same thing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(home() / "studies" / "results.lock"):
        merged = {tuple(row[key] for key in IDENTITY): row for row in [*read_rows(path), *rows]}
        with replacing(path) as file:
            file.writelines(f"{json.dumps(row)}\n".encode() for row in merged.values())


def by_run(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The rows that may be compared with each other, under a name for them."""
    runs: dict[str, list[Row]] = {}
    for row in rows:
        whose = "Shipped" if row["source"] == "shipped" else "Yours"
        runs.setdefault(f"{whose}: preset {row['preset']}, seed {row['seed']}", []).append(row)
    return runs


def interval(row: Row, key: str, style: str = ".1f") -> str:
    """`84.2 (82.9 to 85.4)`, or nothing where the row lacks the figure."""
    if row.get(key) is None:
        return ""
    return f"{row[key]:{style}} ({row[f'{key}_low']:{style}} to {row[f'{key}_high']:{style}})"


def readable(row: Row) -> dict[str, str]:
    """A row as a line of a table for people."""
    if row["study"] == "cost":
        per_fragment = row["gflops_fragment"]
        figures = {
            "Parameters": f"{row['parameters']:,}",
            "GFLOPs a fragment": f"{per_fragment:.3f}" if per_fragment else "",
            "GFLOPs a word": interval(row, "gflops_word", ".2f"),
            "Milliseconds a word": interval(row, "ms_word"),
        }
    else:
        figures = {
            **({"Trained on": row["trained_on"]} if row["study"] == "cross-dataset" else {}),
            "Words": f"{row['subset']}: {row['words']:,}",
            "Top-1 %": interval(row, "top1"),
            "Top-5 %": interval(row, "top5"),
            "Top-1 gain": f"{interval(row, 'gain', '+.1f')} over {row['versus']}" if row["versus"] else "",
        }
    return {"Method": method_label(row["method"]), "Data": row["data"], **figures, "Device": row["device"]}
