import socket
import subprocess
import sys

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
