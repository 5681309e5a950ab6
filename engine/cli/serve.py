"""`inktrace` with no command: the dashboard."""

import os
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

from engine.errors import InktraceError
from engine.hosting import Launch, announce, is_loopback

_USUAL_PORT = 8501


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
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"
    print(url, flush=True)
    whom = f"Serving visitors on {host}" if launch.public else "Only this machine can reach it"
    print(f"{whom}. Ctrl+C stops Inktrace.", file=sys.stderr)
    if browser and not launch.public and _has_desktop():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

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


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in the terminal."""
    return sys.platform != "linux" or bool(os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"})
