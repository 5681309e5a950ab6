"""The machine, in words, for figures that depend on it."""

import os
import platform


def processor() -> str:
    return f"{os.cpu_count()} {platform.machine()} cores, {platform.system()}, Python {platform.python_version()}"
