"""Where things lie on disk."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

ARTIFACTS = Path(__file__).resolve().parent.parent / "artifacts"


def home() -> Path:
    """The workspace: `INKTRACE_HOME`, or the platform's folder for user data.

    It is made here, so that whichever job writes there first, only its owner can read it.
    """
    folder = _expanded(os.environ.get("INKTRACE_HOME") or user_data_path("inktrace"))
    with suppress(OSError):  # A job that only reads must not fail, and one that writes gets its own error.
        make_private(folder)
    return folder


def make_private(folder: Path) -> None:
    """Make a folder that only its owner can enter, or close one that others can."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = folder.stat().st_mode
    if mode & 0o077 and not mode & stat.S_ISVTX:  # A sticky folder, such as /tmp, is everyone's.
        with suppress(PermissionError):  # It is someone else's, or its file system has no permissions.
            folder.chmod(0o700)


def data_folder() -> Path:
    """Where data sets lie: `INKTRACE_DATA`, or `data` in the workspace."""
    return _expanded(os.environ.get("INKTRACE_DATA") or home() / "data")


def _expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path)).resolve()  # noqa: PTH111 (Path's raises on a folder named ~Scans)
