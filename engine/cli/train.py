"""`inktrace train`: the default encoder, and as subcommands the other networks."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli import train_paper
from engine.cli.device import Device
from engine.cli.output import Json, complain, done, emit, progress_bar, say, table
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
    epochs: Annotated[int | None, typer.Option(min=1, help="Default: 20, or 10 with --start.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="In each epoch.")] = None,
    batch: Annotated[int | None, typer.Option(min=2, help="Words in each step.")] = None,
    seed: int = 0,
    rate: Annotated[float | None, typer.Option(min=0, help="The highest learning rate.")] = None,
    start: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Go on from this model, not from ImageNet.")
    ] = None,
    steady: Annotated[
        bool, typer.Option("--steady", help="At one rate and on glimpses: a stage for another to finish.")
    ] = False,
    frozen_stem: Annotated[
        bool, typer.Option("--frozen-stem", help="With --start: keep the first layers.")
    ] = False,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Without ImageNet weights.")] = False,
    calibrate: Annotated[bool, typer.Option(help="Also fit the scoring, which a model needs.")] = True,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Train and calibrate a writer encoder. Run it again to resume."""
    if context.invoked_subcommand:
        return
    from dataclasses import replace

    from engine.places import home
    from engine.training.corpus import chosen_sets, labelled_words
    from engine.training.device import pick_device
    from engine.training.encoder import DEFAULT, FINE_TUNING, train_encoder

    names, folder = chosen_sets(data), out or home() / "encoder"
    recipe = replace(FINE_TUNING, start=start, frozen_stem=frozen_stem) if start else DEFAULT
    changes = {"epochs": epochs, "steps": steps, "batch": batch, "seed": seed, "rate": rate}
    schedule = replace(recipe.schedule, **{name: value for name, value in changes.items() if value})  # type: ignore[arg-type]
    recipe = replace(recipe, schedule=schedule, backbone=None if from_scratch else recipe.backbone)
    if steady:
        recipe = replace(recipe, schedule=replace(schedule, policy="constant"), glimpses=1)
    complain(f"Cutting the words of {', '.join(names)}")
    training, validation = (labelled_words(role, names) for role in ("training", "development"))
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


@app.command()
def tune(
    data: Annotated[str, typer.Argument(metavar="FOLDER", help="A folder for each writer, or any data set.")],
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Default: in the workspace.")] = None,
    passes: Annotated[int, typer.Option(min=1, help="How often each word is seen.")] = 8,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Fine-tune the model in use on your own writers, recalibrate it, and compare before and after."""
    from engine.evaluation.tuning import MEANINGS, in_halves, measure_held_out
    from engine.places import home
    from engine.scoring.fit import calibrate
    from engine.scoring.model import Model, default_model
    from engine.training.corpus import cut_samples, labelled_words, samples_for
    from engine.training.encoder import train_encoder, tuning

    model, folder = default_model(), out or home() / "tuned"
    if folder.resolve() == model.folder.resolve():
        raise InktraceError(f"{folder} holds the model in use. Choose another folder with --out.")
    complain(f"Cutting the words of {data}")
    held_out, training = in_halves(cut_samples(samples_for("test", data))), labelled_words("training", [data])
    with progress_bar("Fine-tuning") as progress:
        train_encoder(tuning(model.folder, passes * len(training.words)), training, None, folder, progress)
    with progress_bar("Calibrating") as progress:
        calibrate(folder, [data], progress, model.backend)
    before, after = (measure_held_out(one, held_out) for one in (model, Model(folder)))
    if as_json:
        emit({"model": str(folder), "held_out": len(held_out), "before": before, "after": after})
        return
    rows = [(name, f"{before[key]:.3f}", f"{after[key]:.3f}") for key, name in MEANINGS.items()]
    table([f"On {len(held_out)} writers held out", "Before", "After"], rows)
    say(f"A higher top-1 and a lower Cllr are better. To use the new model, set INKTRACE_MODEL to {folder}")


@app.command("calibrate")
def calibrate_again(folder: Path, data: DataSets = None, as_json: Json = False) -> None:
    """Fit the scoring and the calibration of the trained encoder in FOLDER."""
    from engine.training.corpus import chosen_sets

    _calibrate(folder, chosen_sets(data))
    done(f"Calibrated the model in {folder}", {"model": str(folder)}, as_json)


def _calibrate(folder: Path, names: list[str]) -> None:
    from engine.scoring.fit import calibrate

    with progress_bar("Calibrating") as progress:
        calibrate(folder, names, progress)
