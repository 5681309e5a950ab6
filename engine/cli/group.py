"""`inktrace group`."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli.output import Json, complain, emit, progress_bar, say, table
from engine.outputs import CSV, check_output, output_file
from engine.sheets import write_csv


def group(
    paths: Annotated[
        list[str], typer.Argument(help="Folders, zips or files. Each page is taken as one hand.")
    ],
    csv: Annotated[
        Path | None, typer.Option(dir_okay=False, metavar="FILE", help="Also write a table here.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Sort unlabelled pages by writer, and find how many writers there are."""
    from engine.ink.files import list_files
    from engine.scoring.model import default_model
    from engine.writers.grouping import COLUMNS, group_files

    files = list_files(paths)
    if csv:
        check_output(csv, CSV, (file.path for file in files))
    with progress_bar("Reading") as progress:
        grouping = group_files(default_model(), files, progress)
    numbered = zip(grouping.items, grouping.groups(), strict=True)
    rows = [(item.file.name, item.page, number, item.words) for item, number in numbered]
    if as_json:
        for row in rows:
            emit(dict(zip(COLUMNS[:-1], row, strict=True)))
    elif rows:
        table([column.capitalize() for column in COLUMNS[:-1]], sorted(rows, key=lambda row: row[2]))
        say(f"Pages: {len(rows):,}. Hands: {max(row[2] for row in rows):,}.")
    for skipped in grouping.skipped:
        if as_json:
            page = {"page": skipped.page} if skipped.page else {}
            emit({"file": skipped.file.name, **page, "error": skipped.error})
        else:
            complain(skipped.error)
    if csv:
        with output_file(csv, CSV) as file:
            write_csv(file, COLUMNS, grouping.rows())
    # The blank back of a sheet, in a file that has writing, is no failure.
    if {skipped.file.name for skipped in grouping.skipped} - {row[0] for row in rows}:
        raise typer.Exit(1)
