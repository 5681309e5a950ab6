"""`inktrace history`: past identifications."""

from typing import Annotated

import typer

from engine.cli.output import Json, Yes, confirm, done, records

app = typer.Typer(help="List and erase past identifications.", no_args_is_help=True)

AnyGallery = Annotated[
    str | None, typer.Option("--gallery", "-g", metavar="NAME", help="Default: every one.")
]


@app.command()
def show(
    search: Annotated[str, typer.Argument(help="Part of a file's or a writer's name.")] = "",
    limit: Annotated[int, typer.Option(min=1)] = 50,
    gallery: AnyGallery = None,
    as_json: Json = False,
) -> None:
    """List the latest answers."""
    from engine.store import Workspace
    from engine.writers import history

    answers, _ = history.latest(Workspace(), gallery, search, limit)
    rows = [
        (one.id, f"{one.made:%Y-%m-%dT%H:%M:%SZ}", one.gallery, one.file, one.page, one.verdict, one.named)
        for one in answers
    ]
    records(["id", "time", "gallery", "file", "page", "verdict", "writer"], rows, as_json)


@app.command()
def delete(ids: list[str], as_json: Json = False) -> None:
    """Erase answers, by id."""
    from engine.store import Workspace
    from engine.writers import history

    count = history.delete(Workspace(), ids)
    done(f"Answers erased: {count}.", {"deleted": count}, as_json)


@app.command()
def clear(gallery: AnyGallery = None, yes: Yes = False, as_json: Json = False) -> None:
    """Erase every answer."""
    from engine.store import Workspace
    from engine.writers import history

    confirm("Erase the history?", yes)
    count = history.clear(Workspace(), gallery)
    done(f"Answers erased: {count}.", {"deleted": count}, as_json)
