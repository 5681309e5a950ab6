"""`inktrace evaluate`."""

from typing import Annotated

import typer

from engine.cli.output import Json, emit, progress_bar, table
from engine.errors import InktraceError


def evaluate(
    data: Annotated[str, typer.Option(metavar="SET", help="A data set's name or path.")] = "iam-words",
    everything: Annotated[bool, typer.Option("--all", help="Every set, and the page reader.")] = False,
    reader: Annotated[bool, typer.Option("--reader", help="Only the page reader.")] = False,
    development: Annotated[
        bool, typer.Option("--development", help="On the development writers, for making choices.")
    ] = False,
    save: Annotated[
        bool, typer.Option("--save", help="With --all: keep the figures with the model.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Measure the model on writers that it never saw."""
    from engine.evaluation.scorecard import as_rows, measure_all, measure_set, save_scorecard
    from engine.scoring.model import default_model
    from engine.training.corpus import Role

    if save and (development or not everything):
        raise InktraceError(
            "--save keeps the figures that reports quote, so it needs --all on unseen writers."
        )
    if not reader:
        model = default_model()
        role: Role = "development" if development else "test"
        with progress_bar("Evaluating") as progress:
            figures = (
                measure_all(model, role, progress) if everything else {data: measure_set(model, data, role)}
            )
        if save:
            save_scorecard(model, figures)
        if as_json:
            for name, of_set in figures.items():
                emit({"data": name, "model": model.hash, **of_set})
        else:
            table(["Data", "Measure", "Result"], [list(row.values()) for row in as_rows(figures)])
    if reader or (everything and not development):
        _reader(as_json)


def _reader(as_json: bool) -> None:
    from engine.data.pages import marked_pages
    from engine.evaluation.reading import measure_reader, short_pages

    with progress_bar("Measuring the page reader") as progress:
        figures = measure_reader([page for page in marked_pages() if page.unseen], short_pages(), progress)
    if as_json:
        emit({"data": "reader", **figures})
        return
    baselines = [(kind, *own.values()) for kind, own in figures.pop("baselines").items()]
    table(["Baselines", "Pages", "Found, %", "Real, %"], baselines)
    table(["Page reader", "Result"], [(key.replace("_", " "), value) for key, value in figures.items()])
