"""Requests to other people's servers: under our own name, and at the pace that they ask for."""

import hashlib
from contextlib import suppress
from http import HTTPStatus
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from engine.errors import InktraceError
from engine.progress import Progress, silent

TIMEOUT = 60
"""Seconds of silence."""

_RETRY = Retry(
    total=5,
    connect=1,
    backoff_factor=1,
    status_forcelist=(429, 502, 503, 504),
    retry_after_max=300,
    raise_on_status=False,
)
_CHUNK = 2**16
_BROKEN = (requests.ConnectionError, requests.exceptions.ChunkedEncodingError)


def session() -> requests.Session:
    """It waits as long as a busy server's Retry-After says, or else twice as long each time."""
    client = requests.Session()
    client.headers["User-Agent"] = "Inktrace"
    with suppress(PackageNotFoundError):  # In a checkout that was not installed.
        client.headers["User-Agent"] = f"Inktrace/{version('inktrace')}"
    for scheme in ("http://", "https://"):
        client.mount(scheme, HTTPAdapter(max_retries=_RETRY))
    return client


def download(url: str, path: Path, md5: str | None = None, progress: Progress = silent) -> None:
    """Fetch whatever `path` still lacks. After a failure it keeps what arrived, unless that is wrong.

    Progress counts bytes.
    """
    try:
        with session() as client:
            while not _fetch_rest(client, url, path, progress):
                pass
    except requests.HTTPError as error:
        answer = f"{error.response.status_code} {error.response.reason}"
        raise InktraceError(f"{url} could not be downloaded: the server answered {answer}.") from error
    except requests.RequestException as error:
        cause = "there is no connection" if isinstance(error, (*_BROKEN, requests.Timeout)) else error
        kept = " What has arrived is kept, so try again to go on." if _size(path) else ""
        raise InktraceError(f"{url} could not be downloaded: {cause}.{kept}") from error
    with path.open("rb") as file:
        sound = (
            not md5
            or hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest() == md5
        )
    if not sound:
        path.unlink()
        raise InktraceError(f"{url} arrived damaged: its checksum is not the publisher's. Try again.")


def _fetch_rest(client: requests.Session, url: str, path: Path, progress: Progress) -> bool:
    """False if the connection broke after the file had grown."""
    had = _size(path)
    # A range counts bytes as they are sent, so they must be sent as they are stored.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={had}-"} if had else {})
    with client.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        if had and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return True
        response.raise_for_status()
        with path.open("ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
            total = file.tell() + int(response.headers.get("Content-Length", 0))
            try:
                for chunk in response.iter_content(_CHUNK):
                    file.write(chunk)
                    progress(file.tell(), max(total, file.tell()))
            except _BROKEN:
                if file.tell() > had:
                    return False
                raise
    return True


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
