"""Set Inktrace up in `.venv`, then open the dashboard. Only Python 3.11 or later is needed.

python start.py             the dashboard; any further arguments go to `inktrace`
python start.py test        the tests; any further arguments go to pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the project, unless this very `pyproject.toml` is installed already."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    installed = ENVIRONMENT / f"installed{extras}.toml"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    print("Setting up Inktrace. The first time, this takes a few minutes.", file=sys.stderr, flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--editable", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip says why above.")
    installed.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):
        sys.exit("Inktrace needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install("")
    command = [str(PYTHON), "-m", "engine", *arguments]
    if os.name != "nt":
        # Become the dashboard, so that stopping this process stops it.
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
