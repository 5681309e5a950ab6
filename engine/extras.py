"""The extra `train`: gigabytes of libraries, which are installed only for those who train."""

import importlib
import importlib.util
import os
import shlex
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from engine.errors import InktraceError

TRAINING = ("torch", "onnx", "onnxscript")
_START = Path(__file__).resolve().parent.parent / "start.py"


def can_train() -> bool:
    importlib.invalidate_caches()  # They may have been installed since this process began.
    return all(map(importlib.util.find_spec, TRAINING))


def can_add_training() -> bool:
    """Only in the environment that `start.py` made. Any other is its owner's to change."""
    return _START.exists() and Path(sys.prefix).resolve() == _START.with_name(".venv").resolve()


def install_command() -> str:
    """It names the libraries, and not `inktrace[train]`, which an installer would look for on PyPI."""
    if importlib.util.find_spec("pip"):
        command = [sys.executable, "-m", "pip", "install", *TRAINING]
    else:
        command = ["uv", "pip", "install", "--python", sys.executable, *TRAINING]
    return subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)


def require_training() -> None:
    """Add the extra if it is missing, or say how to. The installer's progress goes to standard error."""
    if can_train():
        return
    if can_add_training():
        with FileLock(Path(sys.prefix, "extras.lock")):
            subprocess.call([sys.executable, _START, "setup", "train"])
    if not can_train():
        raise InktraceError(f"This needs PyTorch, which is not installed. To add it: {install_command()}")
