"""`inktrace train paper`, `runs`, `omniglot-stream` and `graphs`: training the writer paper's network."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.device import Device
from engine.cli.output import Json, complain, done, emit, progress_bar, say, table
from engine.cli.study import PresetName, Seed
from engine.errors import InktraceError
from engine.outputs import WEIGHTS, check_output

if TYPE_CHECKING:
    from engine.training.runs import Run

app = typer.Typer()


@app.command()
def paper(
    data: Annotated[str | None, typer.Option(metavar="SET", help="A data set's name or path.")] = None,
    gallery: Annotated[str | None, typer.Option("--gallery", "-g", metavar="NAME", help="A gallery.")] = None,
    resume: Annotated[int | None, typer.Option(metavar="RUN", help="Go on with a run, by number.")] = None,
    variant: Annotated[
        str, typer.Option(metavar="NAME", help="baseline, combined, or attention-{a,b}-{64,128,256}.")
    ] = "attention-b-64",
    preset: PresetName = "reduced",
    epochs: Annotated[int | None, typer.Option(min=1, help="In place of the preset's.")] = None,
    seed: Seed = 0,
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Train the paper's network on a data set or a gallery. The Identify page then offers it."""
    from engine.extras import require_training
    from engine.training.runs import Order, new_run, numbered

    if sum(choice is not None for choice in (data, gallery, resume)) != 1:
        raise InktraceError("Give one of --data, --gallery and --resume.")
    require_training()  # Before a run is made that could not start.
    if resume is not None:
        run = numbered(resume)
    elif data is not None:
        from engine.data.catalogue import locate

        run = new_run(Order("data", str(locate(data)), variant, preset, epochs, seed))
    else:
        run = new_run(Order("gallery", str(gallery), variant, preset, epochs, seed))
    complain(f"This is run {run.number}. If it is interrupted: inktrace train paper --resume {run.number}")
    with progress_bar("Training") as bar, run.working(bar) as progress:
        from engine.writers.fragment_training import carry_out

        if not run.weights.exists():
            carry_out(run, progress)
    report([run], as_json)


@app.command()
def runs(as_json: Json = False) -> None:
    """List the runs of the paper's network."""
    from engine.training.runs import all_runs

    report(all_runs(), as_json)


@app.command()
def omniglot_stream(
    weights: Annotated[Path, typer.Argument(help="The safetensors file to write.")],
    device: Device = None,
    as_json: Json = False,
) -> None:
    """Pretrain the writer-independent stream on Omniglot, as the shipped one was."""
    from engine.data.omniglot import read_background
    from engine.places import home
    from engine.training.independent import pretrain_stream

    weights.parent.mkdir(parents=True, exist_ok=True)
    check_output(weights, WEIGHTS)
    with progress_bar("Pretraining") as progress:
        history = pretrain_stream(
            read_background(), home() / "studies" / "omniglot", weights, progress=progress
        )
    if as_json:
        emit({"file": str(weights), "one_shot_accuracy": history[-1]["accuracy"]})
    else:
        say(f"Wrote {weights}. One-shot accuracy on held-out alphabets: {history[-1]['accuracy']:.1%}.")


@app.command()
def graphs(
    folder: Annotated[Path, typer.Argument(help="artifacts/graphs, to ship them.")], as_json: Json = False
) -> None:
    """Write the ONNX graphs that run the paper's variants and the glyph encoder without PyTorch."""
    from engine.nets.graphs import write_graphs

    with progress_bar("Exporting") as progress:
        write_graphs(folder, progress)
    done(f"Wrote the graphs to {folder}.", {"folder": str(folder)}, as_json)


def report(listed: list["Run"], as_json: bool) -> None:
    from dataclasses import asdict

    from engine.studies.results import read_rows

    rows = []
    for run in listed:
        history = read_rows(run.history)
        accuracy = round(100 * history[-1]["accuracy"], 1) if history else None
        progress = {"state": run.state(), "epochs": len(history), "validation_top1": accuracy}
        rows.append({"run": run.number} | asdict(run.order) | progress)
    for row in rows if as_json else ():
        emit(row)
    if rows and not as_json:
        table([key.replace("_", " ").capitalize() for key in rows[0]], [list(row.values()) for row in rows])
    elif not rows:
        complain("There are no runs yet. `inktrace train paper` starts one.")
