"""The command line. Each command imports the engine when it runs, so that `--help` is instant."""

import sys

import typer

from engine.cli import (
    atlas,
    compare,
    data,
    enrol,
    evaluate,
    gallery,
    group,
    history,
    identify,
    layout,
    report,
    study,
    train,
    train_reader,
    workspace,
)
from engine.cli.output import complain
from engine.cli.serve import serve
from engine.errors import InktraceError

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Plain help: drawing it with rich doubles the time that `--help` takes.
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(serve)
app.command()(enrol.enrol)
app.command()(identify.identify)
app.command()(compare.compare)
app.command()(group.group)
app.command()(layout.layout)
app.command()(report.report)
app.command()(evaluate.evaluate)
app.add_typer(atlas.app, name="atlas")
app.add_typer(gallery.app, name="gallery")
app.add_typer(history.app, name="history")
app.add_typer(workspace.app, name="workspace")
app.add_typer(study.app, name="study")
app.add_typer(data.app, name="data")
train.app.command()(train_reader.reader)
app.add_typer(train.app, name="train")


def _run() -> None:
    try:
        app(prog_name="inktrace")
    except ModuleNotFoundError as error:
        from engine.extras import TRAINING, require_training

        if str(error.name).partition(".")[0] not in TRAINING:
            raise
        require_training()
        app(prog_name="inktrace")


def main() -> None:
    """Run a command. What the user can put right becomes one line on standard error, and status 1."""
    try:
        _run()
    except (InktraceError, OSError) as error:
        complain(str(error))
        sys.exit(1)
