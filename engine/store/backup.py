"""A whole workspace as one zip, which is a workspace again once it is unpacked."""

import os
import stat
import zipfile
from collections.abc import Iterator
from pathlib import Path

from engine.errors import InktraceError
from engine.outputs import Kind, holding, output_file
from engine.progress import Progress, silent
from engine.store.damage import at_rest, check
from engine.store.files import ADVICE
from engine.store.workspace import Workspace

_COMMENT = b"An Inktrace workspace. Unpack it into an empty folder, and set INKTRACE_HOME to that."
BACKUP = Kind("a backup of a workspace", holding(rb"(?s)\APK.*" + _COMMENT + rb"\Z"))

_RECORDS = {"inktrace.duckdb", "inktrace.duckdb.wal", "files", "spare", "unsettled"}
# What can be made or fetched again, and what belongs to a running Inktrace.
_PASSING = {"cache", "data", "erased", "fresh.duckdb", "incoming", "lock", "stamp", "token", "visitors"}


def back_up(workspace: Workspace, path: str | os.PathLike[str], progress: Progress = silent) -> int:
    """Returns how many files it holds. A damaged workspace is refused, lest it replace a sound backup."""
    with at_rest(workspace), output_file(path, BACKUP) as file:
        if problems := check(workspace, progress).problems:
            raise InktraceError(f"The workspace is damaged, so it was not backed up. {problems[0]}\n{ADVICE}")
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            os.fchmod(file.fileno(), 0o600)  # As private as the workspace is.
        kept = [one for name in sorted(_RECORDS) for one in _files_in(workspace.folder / name)]
        kept += [one for one in own_work(workspace) if one != Path(path).resolve()]
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            archive.comment = _COMMENT
            for done, one in enumerate(kept, 1):
                archive.write(one, one.relative_to(workspace.folder))
                progress(done, len(kept))
    return len(kept)


def own_work(workspace: Workspace) -> list[Path]:
    """The plain files that no record names: what the user has trained and measured."""
    tops = (top for top in sorted(workspace.folder.iterdir()) if top.name not in _RECORDS | _PASSING)
    return [one for top in tops for one in _files_in(top)]


def _files_in(path: Path) -> Iterator[Path]:
    if path.name.startswith(".") or path.name == "cache":
        return
    if path.is_file():
        yield path
    elif path.is_dir() and (path.name in _RECORDS or not path.is_symlink()):
        for inner in sorted(path.iterdir()):
            yield from _files_in(inner)
