"""Where things lie on disk."""

import os
from pathlib import Path

from platformdirs import user_data_path

ARTIFACTS = Path(__file__).resolve().parent.parent / "artifacts"


def home() -> Path:
    """The workspace: `INKTRACE_HOME`, or the platform's folder for user data."""
    return Path(os.environ.get("INKTRACE_HOME") or user_data_path("inktrace")).expanduser().resolve()


def data_folder() -> Path:
    """Where data sets lie: `INKTRACE_DATA`, or `data` in the workspace."""
    return Path(os.environ.get("INKTRACE_DATA") or home() / "data").expanduser().resolve()
