"""`inktrace report`."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli.gallery import ready
from engine.cli.output import GalleryName, Json, done, progress_bar
from engine.outputs import REPORT, check_output, write_output


def report(
    path: Annotated[
        str, typer.Argument(help="A file, folder or zip. It is answered as a whole, and page by page.")
    ],
    pdf: Annotated[
        Path, typer.Option("--out", "-o", dir_okay=False, metavar="FILE", help="The PDF to write.")
    ],
    gallery: GalleryName = "default",
    as_json: Json = False,
) -> None:
    """Identify the writer, and write a PDF report to file."""
    from engine.writers.findings import as_one_hand, find_all
    from engine.writers.report import identification_report

    check_output(pdf, REPORT, [path])
    known = ready(gallery)
    with progress_bar("Reading") as progress:
        findings = find_all(known, path, progress)
    answer = as_one_hand(known, findings)
    write_output(pdf, REPORT, identification_report(known, findings, answer))
    record = {"file": path, "verdict": answer.verdict, "report": str(pdf)}
    done(f"{answer.reason}\nWrote {pdf}.", record, as_json)
