"""`inktrace enrol`."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.output import GalleryName, Json, complain, confirm, emit, progress_bar, table

if TYPE_CHECKING:
    from engine.writers.enrolment import Enrolment


def enrol(
    paths: Annotated[
        list[str],
        typer.Argument(help="A folder or zip with one subfolder per writer; or, with --writer, their files."),
    ],
    writer: Annotated[
        str | None, typer.Option("--writer", "-w", metavar="NAME", help="Whose files these are.")
    ] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Enrol a writer even if some of their files can't be used.")
    ] = False,
    one_writer: Annotated[
        bool, typer.Option("--one-writer", help="With --writer: all of a folder's subfolders are theirs.")
    ] = False,
    gallery: GalleryName = "default",
    as_json: Json = False,
) -> None:
    """Add known writing to a gallery."""
    from engine.writers.enrolment import SeveralFoldersError
    from engine.writers.gallery import Gallery

    known = Gallery(gallery)

    def run(one_writer: bool) -> "list[Enrolment]":
        with progress_bar("Enrolling") as progress:
            if writer is None:
                return known.enrol_folders(paths, progress, skip_bad)
            return [known.enrol(writer, paths, progress, skip_bad, one_writer)]

    try:
        enrolments = run(one_writer)
    except SeveralFoldersError as error:
        if not sys.stdin.isatty():
            raise
        confirm(f"{error.finding} Did {writer} write them all?", yes=False)
        enrolments = run(one_writer=True)

    if as_json:
        for one in enrolments:
            emit(asdict(one) | ({} if one.enrolled else {"error": "\n".join(one.problems)}))
    elif rows := [(one.writer, one.added, one.repeated, one.words) for one in enrolments if one.enrolled]:
        table(["Writer", "New samples", "Already there", "New words"], rows, f"Enrolled in {known.name}")
    for one in enrolments:
        for problem in one.problems:
            complain(problem)
        if not one.writer:
            complain("Put each writer's files in a subfolder, or name their writer with --writer NAME.")
        elif not one.enrolled:
            advice = "" if skip_bad else " With --skip-bad, their other files would be."
            complain(f"{one.writer} was not enrolled.{advice}")
    if not all(one.enrolled for one in enrolments):
        raise typer.Exit(1)
