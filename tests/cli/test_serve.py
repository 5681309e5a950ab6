import socket
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

import pytest


def refusal(*options):
    done = subprocess.run(
        [sys.executable, "-m", "engine", *options], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stdout) == (1, "")
    return done.stderr


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert port in refusal("--port", port)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--publish", "letters"], "needs --public"),
        (["--public", "--publish", "letters"], "no gallery named"),
    ],
)
def test_publishing_is_checked_before_listening(options, cause):
    assert cause in refusal(*options)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the browser gets no command line")
def test_the_token_reaches_the_browser_by_a_private_file_and_not_its_command_line(monkeypatch):
    serve, opened = import_module("engine.cli.serve"), []

    def browser(address):
        page = Path(urlsplit(address).path)
        opened.append(("secret" in address, page.parent.stat().st_mode & 0o077, "secret" in page.read_text()))

    monkeypatch.setattr("webbrowser.open", browser)
    monkeypatch.setattr(serve, "_BROWSER_START_SECONDS", 0)
    serve._open("http://127.0.0.1:8501/?token=secret")
    assert opened == [(False, 0, True)]
