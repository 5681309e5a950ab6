"""`inktrace evaluate`."""

from typing import Annotated

import typer

from engine.cli.output import Json, emit, progress_bar, table
from engine.errors import InktraceError


def evaluate(
    data: Annotated[str, typer.Option(metavar="SET", help="A data set's name or path.")] = "iam-words",
    everything: Annotated[bool, typer.Option("--all", help="Every set, with lines and pages too.")] = False,
    development: Annotated[
        bool, typer.Option("--development", help="On the development writers, for making choices.")
    ] = False,
    save: Annotated[
        bool, typer.Option("--save", help="With --all: keep the figures with the model.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Measure the model on writers that it never saw."""
    from engine.studies.evaluation import measure_words
    from engine.studies.scorecard import as_rows, measure_all, save_scorecard
    from engine.training.corpus import Role
    from engine.writers.model import default_model

    if save and (development or not everything):
        raise InktraceError(
            "--save keeps the figures that reports quote, so it needs --all on unseen writers."
        )
    model = default_model()
    role: Role = "development" if development else "test"
    with progress_bar("Evaluating") as progress:
        figures = (
            measure_all(model, role, progress)
            if everything
            else {data: measure_words(model, data, role, progress)}
        )
    if save:
        save_scorecard(model, figures)
    if as_json:
        for name, of_set in figures.items():
            emit({"data": name, "model": model.hash, **of_set})
    else:
        table(["Data", "Measure", "Result"], [list(row.values()) for row in as_rows(figures)])
