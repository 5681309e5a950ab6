import os
import stat

import cv2
import pytest
from PIL import Image
from typer.testing import CliRunner

from engine.cli import app
from engine.data.synthetic import draw_page
from engine.errors import InktraceError
from engine.outputs import CSV, NEWICK, output_file, write_output


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate("ab"):
        cv2.imwrite(f"{name}.png", draw_page(0, seed, lines=1, words_per_line=3))
    Image.open("a.png").save("scan.pdf")
    (tmp_path / "link.csv").symlink_to("a.png")
    (tmp_path / "digits.csv").write_text("label,pixel0\n")
    (tmp_path / "notes.txt").write_text("mine")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("report a.png --out a.png", "being read"),
        ("report a.png --out scan.pdf", "not an Inktrace report"),
        ("compare a.png b.png --report b.png", "being read"),
        ("compare a.png . --report scan.pdf", "being read"),
        ("identify --csv a.png b.png", "not a CSV"),
        ("identify a.png --csv link.csv", "being read"),
        ("identify a.png --csv missing/out.csv", "no such folder"),
        ("group . --csv b.png", "being read"),
        ("group a.png --csv notes.txt", "not a CSV"),
        ("gallery export scan.pdf", "not an exported gallery"),
        ("gallery export home/inktrace.duckdb", "workspace's own"),
        ("gallery export home/inktrace.duckdb.wal", "workspace's own"),
        ("gallery export home/cache/export.zip", "workspace's own"),
        ("atlas --add Mine=digits.csv --csv digits.csv", "being read"),
        ("atlas --newick notes.txt", "not a Newick tree"),
        ("atlas --newick out --csv out", "a file each"),
    ],
)
def test_no_command_writes_over_what_the_user_needs(scans, tmp_path, command, cause):
    before = contents(tmp_path)
    with pytest.raises(InktraceError, match=cause):
        run(command)
    assert contents(tmp_path) == before


def test_each_command_replaces_its_own_earlier_output(scans, tmp_path):
    run("enrol a.png --writer Ada")
    for command in [
        "report b.png --out",
        "identify b.png --csv",
        "gallery export",
        "atlas --digits 1 --newick",
        "atlas --digits 1 --image",
    ]:
        out = tmp_path / "out.svg"
        run(f"{command} out.svg")
        first = out.stat().st_ino
        assert run(f"{command} out.svg").exit_code == 0
        assert out.stat().st_ino != first
        out.unlink()


def test_a_failed_write_leaves_the_earlier_file_and_no_draft(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), output_file(path, CSV) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {path: b"earlier"}


def test_a_replaced_file_stays_private_and_linked(tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("out.csv")
    write_output(tmp_path / "link.csv", CSV, b"new")
    assert (tmp_path / "out.csv").read_bytes() == b"new"
    assert stat.S_IMODE((tmp_path / "out.csv").stat().st_mode) == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_output(pipe, NEWICK, b"(a,b);")
        assert reader.read() == b"(a,b);"


def test_the_user_may_keep_outputs_beside_the_workspaces_own_files(workspace):
    workspace.mkdir()
    write_output(workspace / "out.csv", CSV, b"mine")
    assert (workspace / "out.csv").read_bytes() == b"mine"
