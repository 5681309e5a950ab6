"""The one way to write a file: whole or not at all, and never over something that the user still needs."""

import mmap
import os
import re
import secrets
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from engine.errors import InktraceError
from engine.places import home

Inputs = Iterable[str | os.PathLike[str] | None]
"""What a command reads. A folder stands for every file under it, and None is passed over."""

_DATABASE = "inktrace.duckdb"
# Not the whole workspace, which may be a folder that the user also works in.
_WORKSPACES_OWN = re.compile(
    r".*\.duckdb.*|lock|stamp|erased|unsettled|token|cache|files|incoming|spare|"
    r"visitors|runs|studies|atlas-runs",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Kind:
    """A kind of output. Only a file that it `recognises` is replaced by one."""

    name: str
    """With its article, for a message."""
    recognises: Callable[[Path], bool]


def holding(pattern: bytes) -> Callable[[Path], bool]:
    """A test of whether a regular expression is found in a file, however large."""

    def found(path: Path) -> bool:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return bool(re.search(pattern, data))

    return found


def _is_table(path: Path) -> bool:
    ours = holding(rb"\A\xef\xbb\xbf(file|script),")
    return ours(path) or (path.suffix.lower() == ".csv" and not holding(rb"\A%PDF|\x00")(path))


def _is_gallery(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "gallery.json" in archive.namelist()
    except zipfile.BadZipFile:
        return False


CSV = Kind("a CSV table", _is_table)
# Not any PDF or picture: that may be the only copy of a scan.
REPORT = Kind("an Inktrace report", holding(rb"(?s)\A%PDF.*/Creator \(Inktrace\)"))
SVG = Kind("an Inktrace picture", holding(rb'\A<svg [^>]*aria-label="Tree and heat map'))
NEWICK = Kind("a Newick tree", holding(rb"(?s)\A\(.*;\s*\Z"))
GALLERY = Kind("an exported gallery", _is_gallery)
PARQUET = Kind("a Parquet table", holding(rb"\APAR1"))
WEIGHTS = Kind("a safetensors file", holding(rb'(?s)\A.{8}\{"'))


@contextmanager
def output_file(path: str | os.PathLike[str], kind: Kind, inputs: Inputs = ()) -> Iterator[BinaryIO]:
    """Open a file that the user named. Enter this before the work, so that a refusal costs nothing."""
    check_output(path, kind, inputs)
    target = Path(path)
    try:
        with target.open("wb") if _is_stream(target) else replacing(target) as file:
            yield file
    except BrokenPipeError:  # Of standard output, most likely.
        raise
    except OSError as error:
        raise InktraceError(f"{path}: can't be written ({error.strerror or error})") from error


def write_output(path: str | os.PathLike[str], kind: Kind, data: bytes, inputs: Inputs = ()) -> None:
    """`output_file`, for bytes that are at hand."""
    with output_file(path, kind, inputs) as file:
        file.write(data)


def check_output(path: str | os.PathLike[str], kind: Kind, inputs: Inputs = ()) -> None:
    """Raise what `output_file` would, and write nothing."""
    try:
        cause = None if _is_stream(Path(path)) else _objection(Path(path).resolve(), kind, inputs)
    except (OSError, ValueError) as error:
        cause = f"can't be written ({getattr(error, 'strerror', error)})"
    if cause:
        raise InktraceError(f"{path}: {cause}. Choose another name.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole. For paths that Inktrace chooses."""
    target = path.resolve()  # A link stays a link.
    # Hidden, so that a batch which is reading this folder passes over it.
    draft = target.with_name(f".inktrace-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _objection(target: Path, kind: Kind, inputs: Inputs) -> str | None:
    if _in_workspace(target):
        return "that is among the workspace's own files"
    if not target.exists():
        return None if target.parent.is_dir() else "can't be written (there is no such folder)"
    if not target.is_file():
        return "that is a folder" if target.is_dir() else "that is not a file"
    # By identity, because a file has many names: through links, and in another letter case.
    places = {_identity(place) for place in (target, *target.parents)}
    if any(source and Path(source).exists() and _identity(source) in places for source in inputs):
        return "that is one of the files being read"
    if target.stat().st_size and not kind.recognises(target):
        return f"that file is not {kind.name}, so it is not replaced"
    return None if os.access(target, os.W_OK) else "that file is read-only"


def _in_workspace(target: Path) -> bool:
    """This process's workspace, or any other."""
    return any(
        _WORKSPACES_OWN.fullmatch(place.name)
        and (place.parent == home() or (place.parent / _DATABASE).exists())
        for place in (target, *target.parents)
    )


def _identity(path: str | os.PathLike[str]) -> tuple[int, int]:
    status = Path(path).stat()
    return status.st_dev, status.st_ino


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which holds nothing to lose, and must not be replaced."""
    return path.is_fifo() or path.is_char_device()
