"""`inktrace atlas typeset | train | measure`: how the shipped atlas is made."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.cli.device import Device
from engine.cli.output import Json, emit, progress_bar, say, table
from engine.numerals.settings import MethodName
from engine.places import home

Folder = Annotated[
    Path | None,
    typer.Option("--from", metavar="FOLDER", help="An atlas that `atlas train` wrote, for the shipped one."),
]
Typeset = Annotated[
    Path | None,
    typer.Option("--typeset", metavar="FILE", help="The rendered digits, if not those in the workspace."),
]


def typeset(
    fonts: Annotated[Path, typer.Argument(help="A folder with the fonts under it.")] = Path(
        "/usr/share/fonts"
    ),
    file: Typeset = None,
    as_json: Json = False,
) -> None:
    """Render Tamil and Malayalam digits from fonts, and the other scripts' to check them by."""
    from engine.data.typeset import write_typeset

    write_typeset(fonts, _rendered(file))
    _wrote(_rendered(file), as_json)


def train(
    method: Annotated[MethodName, typer.Argument(help="The Omniglot encoder, or Koch's network.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="If not `atlas` in the workspace.")
    ] = None,
    file: Typeset = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Steps in an epoch: fewer for a CPU.")] = None,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Train a method's network, and score every source with it. An interrupted run goes on."""
    from engine.numerals import build

    out, sets = out or home() / "atlas", build.atlas_sets(_rendered(file))
    schedule = build.ENCODER if method == "default" else build.KOCH
    schedule = replace(schedule, steps=steps or schedule.steps)
    runs = home() / "atlas-runs" / str(schedule.steps)
    with progress_bar("Training") as progress:
        if method == "default":
            build.train_encoder(out, runs, schedule, progress)
            build.write_default(sets, out, progress)
        else:
            build.write_paper(sets, out, runs, schedule, progress)
    _wrote(out, as_json)


def measure(folder: Folder = None, file: Typeset = None, as_json: Json = False) -> None:
    """Measure one-shot accuracy, both methods' trees, typeset digits and speed. Takes a few minutes."""
    from engine.numerals.methods import SHIPPED
    from engine.studies.numerals import measure

    with progress_bar("Timing") as progress:
        figures = measure(folder or SHIPPED, _rendered(file), progress)
    emit(figures) if as_json else table(["Figure", "Value"], _flattened(figures))


def _rendered(file: Path | None) -> Path:
    return file or home() / "typeset.parquet"


def _wrote(path: Path, as_json: bool) -> None:
    emit({"wrote": str(path)}) if as_json else say(f"Wrote {path}.")


def _flattened(figures: dict[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    for name, value in figures.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{within}{name}: ")
        elif not isinstance(value, list):
            yield within + name, f"{value:.4g}" if isinstance(value, float) else json.dumps(value)
