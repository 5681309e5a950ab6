"""`inktrace data`: list, check and fetch data sets."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.output import Json, complain, emit, progress_bar, table

if TYPE_CHECKING:
    from engine.data.catalogue import DataSet

app = typer.Typer(help="List, check and fetch data sets. With no command, fetches DHSD if there is none.")


@app.callback(invoke_without_command=True)
def data(context: typer.Context, as_json: Json = False) -> None:
    from engine.data.catalogue import available

    if context.invoked_subcommand is None:
        if available():
            show(as_json=as_json)
        else:
            fetch(as_json=as_json)


@app.command()
def show(
    sets: Annotated[list[str] | None, typer.Argument(help="Names or paths. All, if left out.")] = None,
    as_json: Json = False,
) -> None:
    """Count the writers, samples and damaged files of data sets."""
    from engine.data.catalogue import available, read_set
    from engine.errors import InktraceError
    from engine.places import data_folder

    rows, failed = [], False
    for source in sets or available():
        try:
            rows.append(counts(read_set(source)))
        except InktraceError as error:
            complain(str(error))
            failed = True
    report(rows, as_json)
    if failed:
        raise typer.Exit(1)
    if not rows:
        complain(f"There are no data sets in {data_folder()}. `inktrace data fetch` downloads one.")


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(help="dhsd, cvl, cerug-en or firemaker.")] = "dhsd",
    server: Annotated[str | None, typer.Option(metavar="URL", help="A mirror of zenodo.org.")] = None,
    as_json: Json = False,
) -> None:
    """Download a data set into the data folder, unless it is there."""
    from engine.data import downloads
    from engine.data.catalogue import available, read_set
    from engine.places import data_folder

    download = downloads.download_named(name)
    if download.name in available():
        complain(f"{download.name} is already in {data_folder()}.")
        found = read_set(download.name)
    else:
        complain(f"Downloading {download.credit}, into {data_folder()}.")
        with progress_bar("Downloading", in_bytes=True) as progress:
            found = downloads.fetch(download, server or downloads.ZENODO, progress)
    report([counts(found)], as_json)


def counts(found: "DataSet") -> dict[str, object]:
    splits = Counter(sample.split for sample in found.samples)
    return {
        "name": found.name,
        "writers": len({sample.writer for sample in found.samples}),
        **{split: splits[split] for split in ("train", "test", "extra")},
        "damaged": len(found.damaged),
    }


def report(rows: Sequence[dict[str, object]], as_json: bool) -> None:
    if as_json:
        for row in rows:
            emit(row)
    elif rows:
        table([key.capitalize() for key in rows[0]], [list(row.values()) for row in rows])
