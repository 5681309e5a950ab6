"""`start.py`, in a clone of its own. Only the installer is a stand-in, which notes what it was asked."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the installer's stand-in is a shell script")


@pytest.fixture
def clone(tmp_path):
    for name in ("start.py", "pyproject.toml", ".python-version"):
        shutil.copy(CHECKOUT / name, tmp_path)
    (tmp_path / "uv").write_text('#!/bin/sh\necho "$@" >> asked\n[ "$1" = pip ]\n')
    (tmp_path / "uv").chmod(0o755)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".venv"], check=True)
    return tmp_path


def setup(clone, *extras):
    command = [sys.executable, clone / "start.py", "setup", *extras]
    return subprocess.run(command, env={"PATH": str(clone)}, capture_output=True, text=True)


def installed(clone):
    return [line.split()[-1] for line in (clone / "asked").read_text().splitlines()]


def test_it_installs_once_and_keeps_the_extras_through_an_upgrade(clone):
    for extras in ([], [], ["train"], []):
        assert setup(clone, *extras).returncode == 0
    with (clone / "pyproject.toml").open("a") as file:
        file.write("# newer\n")
    setup(clone)
    assert installed(clone) == [".", ".[train]", ".[train]"]


def test_an_environment_of_version_0_3_is_made_anew(clone):
    (clone / ".venv" / "installed.toml").touch()
    assert setup(clone).returncode == 0
    assert not (clone / ".venv" / "installed.toml").exists()
    assert (clone / ".venv" / "bin" / "pip").exists()


def test_a_folder_that_is_no_environment_is_left_alone(clone):
    shutil.rmtree(clone / ".venv")
    (clone / ".venv").mkdir()
    (clone / ".venv" / "notes.txt").touch()
    assert "not a Python environment" in setup(clone).stderr
    assert (clone / ".venv" / "notes.txt").exists()


def test_with_no_such_python_it_asks_uv_and_then_says_what_to_do(clone):
    (clone / ".python-version").write_text("3.99\n")
    result = setup(clone)
    assert result.returncode == 1 and "uv python install 3.99" in result.stderr
    assert "--python 3.99" in (clone / "asked").read_text()
    assert (clone / ".venv" / "pyvenv.cfg").exists()
