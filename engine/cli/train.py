"""`inktrace train`: the default encoder, and as subcommands the other networks."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli import train_paper
from engine.cli.output import Json, complain, done, progress_bar
from engine.errors import InktraceError

app = typer.Typer()
app.add_typer(train_paper.app)

DataSets = Annotated[
    list[str] | None,
    typer.Option("--data", metavar="SET", help="A data set's name or path; repeat for more. Default: all."),
]


@app.callback(invoke_without_command=True)
def train(
    context: typer.Context,
    data: DataSets = None,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Default: in the workspace.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Default: the shipped model's.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="In each epoch.")] = None,
    batch: Annotated[int | None, typer.Option(min=2, help="Words in each step.")] = None,
    seed: int = 0,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Without ImageNet weights.")] = False,
    calibrate: Annotated[bool, typer.Option(help="Also fit the scoring, which a model needs.")] = True,
    as_json: Json = False,
) -> None:
    """Train and calibrate a writer encoder. Run it again to resume."""
    if context.invoked_subcommand:
        return
    from dataclasses import replace

    from engine.places import home
    from engine.training.corpus import chosen_sets, labelled_words
    from engine.training.encoder import DEFAULT, Labelled, train_encoder
    from engine.training.loop import pick_device

    names, folder = chosen_sets(data), out or home() / "encoder"
    changes = {"epochs": epochs, "steps": steps, "batch": batch, "seed": seed}
    schedule = replace(DEFAULT.schedule, **{name: value for name, value in changes.items() if value})  # type: ignore[arg-type]
    recipe = replace(DEFAULT, schedule=schedule, backbone=None if from_scratch else DEFAULT.backbone)
    complain(f"Cutting the words of {', '.join(names)}")
    training, validation = (Labelled(*labelled_words(role, names)) for role in ("training", "development"))
    if not validation.words:
        raise InktraceError("There are too few writers to set some aside for validation.")
    writers = len(set(training.writers))
    complain(f"Training on {len(training.words):,} words by {writers:,} writers, on {pick_device()}")
    with progress_bar("Training") as progress:
        history = train_encoder(recipe, training, validation, folder, progress)
    if calibrate:
        _calibrate(folder, names)
    accuracy = history[-1]["accuracy"]
    sentence = f"Validation accuracy {accuracy:.1%}. To use this model, set INKTRACE_MODEL to {folder}"
    done(sentence, {"model": str(folder), "validation_accuracy": accuracy}, as_json)


@app.command("calibrate")
def calibrate_again(folder: Path, data: DataSets = None, as_json: Json = False) -> None:
    """Fit the scoring and the calibration of the trained encoder in FOLDER."""
    from engine.training.corpus import chosen_sets

    _calibrate(folder, chosen_sets(data))
    done(f"Calibrated the model in {folder}", {"model": str(folder)}, as_json)


def _calibrate(folder: Path, names: list[str]) -> None:
    from engine.studies.calibrate import calibrate

    with progress_bar("Calibrating") as progress:
        calibrate(folder, names, progress)
