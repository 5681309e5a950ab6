"""`inktrace` with no command: the dashboard."""

import os
import socket
import sys
import tempfile
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import InktraceError
from engine.hosting import Launch, announce, is_loopback

_USUAL_PORT = 8501
_BROWSER_START_SECONDS = 60


def serve(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"Default: {_USUAL_PORT}, or any free one.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="Address to listen on. Any but loopback implies --public.")
    ] = "127.0.0.1",
    public: Annotated[
        bool, typer.Option("--public", help="Serve visitors, each in a private, temporary workspace.")
    ] = False,
    publish: Annotated[
        list[str] | None,
        typer.Option(metavar="GALLERY", help="Let visitors see a copy of this gallery. May be repeated."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
    version: Annotated[bool, typer.Option("--version", help="Print the version, and stop.")] = False,
) -> None:
    """Who wrote this word, and which scripts' numerals are kin. With no command, opens the dashboard."""
    if version:
        from importlib import metadata

        typer.echo(f"Inktrace {metadata.version('inktrace')}")
        raise typer.Exit
    if context.invoked_subcommand:
        return
    # NumPy's own threads would spin on the cores that the encoder and the browser need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    launch = Launch(host, public or not is_loopback(host), publish or [])
    if launch.published and not launch.public:
        raise InktraceError("--publish shows a gallery to visitors, so it needs --public.")
    if launch.published:
        from engine.writers.publishing import check_published

        check_published(launch.published)
    announce(launch)

    # The socket listens before anything slow is imported, so the address works as soon as it is printed.
    listener = _listen(host, port)
    url = launch.url(listener.getsockname()[1])
    print(url, flush=True)
    whom = (
        f"Serving visitors on {host}" if launch.public else "It opens only on this machine, with that token"
    )
    print(f"{whom}. Ctrl+C stops Inktrace.", file=sys.stderr)
    if browser and not launch.public and _has_desktop():
        threading.Thread(target=_open, args=[url], daemon=True).start()

    import uvicorn

    config = uvicorn.Config(
        "dashboard.app:app", log_level="warning", proxy_headers=False, timeout_graceful_shutdown=2
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, _USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        raise InktraceError(f"Can't listen on {host}: {error.strerror}.") from error


def _open(url: str) -> None:
    """On Linux every account can read a browser's command line, so the token goes by a private file."""
    if sys.platform != "linux":
        webbrowser.open(url)
        return
    with tempfile.TemporaryDirectory(prefix="inktrace-") as folder:
        page = Path(folder, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0;url={url}"><a href="{url}">Open Inktrace</a>')
        webbrowser.open(page.as_uri())
        time.sleep(_BROWSER_START_SECONDS)


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in the terminal."""
    return sys.platform != "linux" or bool(os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"})
