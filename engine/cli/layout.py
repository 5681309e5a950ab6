"""`inktrace layout`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from engine.cli.output import Json, emit, progress_bar, say
from engine.errors import InktraceError
from engine.outputs import write_output

if TYPE_CHECKING:
    from engine.writers.layouts import Layout


def layout(
    paths: Annotated[list[str], typer.Argument(help="Files, folders or zips.")],
    out: Annotated[
        Path | None, typer.Option(file_okay=False, metavar="FOLDER", help="Write a file for each page here.")
    ] = None,
    format: Annotated[
        Literal["alto", "page", "png"] | None,
        typer.Option(case_sensitive=False, help="Of those files. Default: alto."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find each page's lines, and say which are handwriting and which are print."""
    from engine.ink.files import list_files
    from engine.reports.layout_xml import LAYOUT
    from engine.reports.reading_picture import PICTURE
    from engine.writers.layouts import lay_out
    from engine.writers.pages import Unread

    if format and not out:
        raise typer.BadParameter("say where the files go, with --out FOLDER", param_hint="--format")
    files, failed = list_files(paths), False
    written: dict[str, str] = {}

    def write(page: "Layout", folder: Path) -> Path:
        target = folder / page.export_name
        if (first := written.setdefault(page.export_name.casefold(), page.file.name)) != page.file.name:
            raise InktraceError(f"{page.file.name}: {target} is taken by {first}, which has the same stem")
        target.parent.mkdir(parents=True, exist_ok=True)
        write_output(
            target, PICTURE if format == "png" else LAYOUT, page.export, [page.file.path, page.sidecar]
        )
        return target

    with progress_bar("Reading") as progress:
        for page in lay_out(files, (format or "alto") if out else None, progress):
            if not isinstance(page, Unread):
                try:
                    _report(page, out and write(page, out), as_json)
                    continue
                except InktraceError as error:
                    page = Unread(page.file, str(error), page.page)
            failed = True
            if as_json:
                emit(
                    {
                        "file": page.file.name,
                        **({"page": page.page} if page.page else {}),
                        "error": page.error,
                    }
                )
            else:
                say(f"error: {page.error}")
    if failed:
        raise typer.Exit(1)


def _report(page: "Layout", target: Path | None, as_json: bool) -> None:
    if as_json:
        lines = [
            {"kind": line.kind, "baseline": line.baseline.tolist(), "polygon": line.polygon.tolist()}
            for line in page.lines
        ]
        shape = {"width": page.size[0], "height": page.size[1], "turned": round(page.turned, 1)}
        emit(
            {
                "file": page.file.name,
                "page": page.page,
                **shape,
                "lines": lines,
                "out": target and str(target),
            }
        )
        return
    hand = sum(line.kind == "hand" for line in page.lines)
    place = page.file.name + (f", page {page.page}" if page.page != 1 else "")
    turned = f", turned {page.turned:.0f}°" if page.turned else ""
    counts = f"{hand} handwritten and {len(page.lines) - hand} printed lines{turned}"
    say(f"{place}: {counts}" + (f" -> {target}" if target else ""))
