"""What commands print, and the options that they share.

Results go to standard output. Progress, remarks and errors go to standard error, so that with `--json`
standard output holds one object per line and nothing else.
"""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer

from engine.progress import Progress

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object per line, and nothing else.")]
GalleryName = Annotated[str, typer.Option("--gallery", "-g", metavar="NAME", help="The gallery to use.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask first. Only a terminal is ever asked.")]

# A file name may hold control characters, which a terminal would obey.
_VISIBLE = {code: "\ufffd" for code in [*range(32), *range(127, 160)] if chr(code) not in "\n\t"}


def emit(record: Mapping[str, object]) -> None:
    """Print one line of JSON."""
    print(json.dumps(record), flush=True)


def say(text: str) -> None:
    """Print a result for people, exactly as written."""
    print(_printable(text), flush=True)


def complain(text: str) -> None:
    """Print an error or a remark on standard error."""
    print(_printable(text), file=sys.stderr, flush=True)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Print a table for people. Cells are text, never markup; None is an empty cell."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: object) -> Text:
        return Text("" if value is None else _printable(str(value)))

    drawn = Table(title=cell(title) if title else None, title_justify="left", box=box.SIMPLE_HEAD)
    for column in columns:
        drawn.add_column(cell(column), overflow="fold")
    for row in rows:
        drawn.add_row(*map(cell, row))
    # In a pipe there is no window to fit, and a folded cell would defeat grep.
    Console(width=None if sys.stdout.isatty() else 1000).print(drawn)


def records(keys: Sequence[str], rows: Iterable[Sequence[object]], as_json: bool) -> None:
    """Print rows as lines of JSON, or as a table headed by their keys."""
    if as_json:
        for row in rows:
            emit(dict(zip(keys, row, strict=True)))
    else:
        table([key.capitalize() for key in keys], rows)


def done(sentence: str, record: Mapping[str, object], as_json: bool) -> None:
    """Confirm a change, to a person or to a program."""
    if as_json:
        emit(record)
    else:
        say(sentence)


def confirm(question: str, yes: bool) -> None:
    if not yes and sys.stdin.isatty():
        typer.confirm(_printable(question), abort=True, err=True)


@contextmanager
def progress_bar(label: str, in_bytes: bool = False) -> Iterator[Progress]:
    """A `Progress` that draws a bar on standard error from its first step, if that is a terminal."""
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.DownloadColumn() if in_bytes else progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    )
    task = bar.add_task(_printable(label), visible=False)
    with bar:
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=done < total)


def _printable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return text.translate(_VISIBLE).encode(encoding, "backslashreplace").decode(encoding)
