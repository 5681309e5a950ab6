"""`inktrace train reader`: the network that reads pages."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli.device import Device
from engine.cli.output import Json, complain, done, progress_bar


def reader(
    fonts: Annotated[Path, typer.Option(metavar="FOLDER", help="Fonts to set print in.")] = Path(
        "/usr/share/fonts"
    ),
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Default: in the workspace.")] = None,
    start: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Go on from this reader, at half the rate.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Default: the shipped reader's.")] = None,
    seed: int = 0,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Train the page reader. Run it again to resume."""
    from dataclasses import replace

    from engine.places import home
    from engine.training.reader.task import SCHEDULE, gather_examples, train_reader

    folder = out or home() / "reader"
    complain("Preparing the pages, and the lines to compose more from")
    examples = gather_examples(fonts, home() / "runs" / "reader-cache")
    schedule = replace(
        SCHEDULE, epochs=epochs or SCHEDULE.epochs, seed=seed, rate=SCHEDULE.rate / (2 if start else 1)
    )
    with progress_bar("Training") as progress:
        history = train_reader(examples, schedule, start, folder, progress)
    done(f"The reader is in {folder}", {"reader": str(folder), "validation": history[-1]}, as_json)
