"""`inktrace identify`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli.gallery import ready
from engine.cli.output import GalleryName, Json, complain, emit, progress_bar, say, table
from engine.outputs import CSV, output_file
from engine.sheets import write_csv

if TYPE_CHECKING:
    from engine.writers.batch import Row


def identify(
    paths: Annotated[list[str], typer.Argument(help="Files, folders or zips. Each page is answered alone.")],
    csv: Annotated[
        Path | None, typer.Option(dir_okay=False, metavar="FILE", help="Also write a table here.")
    ] = None,
    gallery: GalleryName = "default",
    as_json: Json = False,
) -> None:
    """Say who wrote each page. Run again after a stop, it picks up where it was."""
    from engine.ink.files import list_files
    from engine.writers.batch import COLUMNS, identify_files

    files = list_files(paths)
    known = ready(gallery)
    tally: Counter[str] = Counter()

    def answered() -> Iterator[list[object]]:
        with progress_bar("Identifying") as progress:
            for row in identify_files(known, files, progress):
                tally[row.outcome] += 1
                last[:] = [row]
                if as_json:
                    emit(_record(row))
                else:
                    say(_line(row))
                yield row.cells()

    last: list[Row] = []
    if csv:
        with output_file(csv, CSV, (file.path for file in files)) as sheet:
            write_csv(sheet, COLUMNS, answered())
    else:
        for _ in answered():
            pass
    if not as_json and tally.total() == 1 and (answer := last[0].answer):
        say(answer.reason)
        ranks = [(writer, _percent(probability)) for writer, probability in answer.ranking[:5]]
        table(["Writer", "Probability"], [*ranks, ("(nobody enrolled)", _percent(answer.stranger))])
    elif not as_json and tally.total() > 1:
        complain(", ".join(f"{kind}: {count:,}" for kind, count in tally.most_common()))
    if tally["error"]:
        raise typer.Exit(1)


def _record(row: "Row") -> dict[str, object]:
    if row.answer is None:
        return {"file": row.file, **({"page": row.page} if row.page else {}), "error": row.error}
    return {
        "file": row.file,
        "page": row.page,
        "verdict": row.answer.verdict,
        "ranking": [{"writer": writer, "probability": chance} for writer, chance in row.answer.ranking],
        "stranger": row.answer.stranger,
        "reason": row.answer.reason,
        "words": row.answer.words,
        "id": row.answer.id,
        "reused": row.reused,
    }


def _line(row: "Row") -> str:
    """Rows are printed as they come, so their columns have fixed widths, and the file goes last."""
    if row.answer is None:
        return f"{'error':<13}{row.error}"
    writer, probability = row.answer.ranking[0]
    named = f"{writer} ({_percent(probability)})" if row.answer.likeliest else "-"
    return f"{row.answer.verdict:<13}{named:<30} {row.file}" + (f", page {row.page}" if row.page != 1 else "")


def _percent(probability: float) -> str:
    return "over 99.9%" if probability > 0.999 else f"{probability:.1%}"
