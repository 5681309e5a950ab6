"""`inktrace workspace`: check, back up and salvage all that is stored."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from engine.cli.output import Json, complain, done, progress_bar

app = typer.Typer(help="Check, back up and salvage all that is stored.", no_args_is_help=True)


@app.command()
def check(as_json: Json = False) -> None:
    """Read every record and file, and name what is damaged. Nothing is changed."""
    from engine.store import Workspace, damage

    workspace = Workspace()
    with progress_bar("Checking") as progress, damage.at_rest(workspace):
        found = damage.check(workspace, progress)
    sound = f"The workspace in {workspace.folder} is sound."
    done("\n".join(found.problems) or sound, {"folder": str(workspace.folder), **asdict(found)}, as_json)
    if found.problems:
        complain(
            "`inktrace workspace salvage FOLDER` copies all that can still be read into a new workspace, "
            "and leaves this one as it is. Or unpack a backup into a new folder."
        )
        raise typer.Exit(1)


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The zip to write.")], as_json: Json = False) -> None:
    """Write the whole workspace to one zip, even while it is in use. Unpacked, that is a workspace again."""
    from engine.store import Workspace
    from engine.store.backup import back_up

    with progress_bar("Backing up") as progress:
        count = back_up(Workspace(), file, progress)
    sentence = (
        f"Backed up to {file}. To use it, unpack it into an empty folder, and set INKTRACE_HOME to that."
    )
    done(sentence, {"file": str(file), "files": count}, as_json)


@app.command()
def salvage(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")], as_json: Json = False
) -> None:
    """Copy all that can still be read into a new workspace. The damaged one is not changed."""
    from engine.store import Workspace
    from engine.writers.salvage import salvage

    source = Workspace()
    with progress_bar("Salvaging") as progress:
        saved = salvage(source, folder, progress)
    lines = [
        f"Salvaged into {folder}. Galleries: {saved.galleries:,}. Samples: {saved.samples:,}. "
        f"Past answers: {saved.answers:,}.",
        *saved.losses,
        f"To use it, set INKTRACE_HOME to {folder.resolve()}, or put it in the place of {source.folder}.",
    ]
    done("\n".join(lines), {"folder": str(folder), **asdict(saved)}, as_json)
