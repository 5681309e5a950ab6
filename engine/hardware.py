"""The machine, in words, for figures that depend on it."""

import os
import platform
import re
from pathlib import Path


def processor() -> str:
    cores = f"{os.cpu_count()} {platform.machine()} cores"
    return f"{_model()}, {cores}, {platform.system()}, Python {platform.python_version()}"


def _model() -> str:
    """`platform.processor` gives no model on Linux."""
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    return named[1] if named else platform.processor() or "Unnamed processor"
