"""`--device`, for every command that trains."""

import os
from typing import Annotated

import typer


def _choose(name: str | None) -> None:
    """Through the environment, which `pick_device` reads, and worker processes inherit."""
    if name:
        os.environ["INKTRACE_DEVICE"] = name


Device = Annotated[
    str | None,
    typer.Option(metavar="NAME", callback=_choose, help="cpu, cuda, cuda:1 or mps. Default: the fastest."),
]
