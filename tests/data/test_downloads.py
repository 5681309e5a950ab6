import hashlib
import json
import random
import shutil
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler

import pytest
from typer.testing import CliRunner

from engine.cli import app
from engine.data.catalogue import available, read_samples
from engine.data.downloads import DOWNLOADS, fetch
from engine.errors import InktraceError
from engine.places import data_folder
from engine.web import download
from tests.data import publishers


@contextmanager
def serving(handler):
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture
def site(tmp_path):
    """A folder, and the address at which it is served on loopback."""
    folder = tmp_path / "site"
    folder.mkdir()
    with serving(partial(SimpleHTTPRequestHandler, directory=folder)) as address:
        yield folder, address


def test_dhsd_is_fetched_once_and_filed_under_its_name(site, tmp_path):
    folder, address = site
    original = publishers.dhsd(tmp_path / "DHSD")
    archive = folder / DOWNLOADS["dhsd"].archives["dhsd"]
    shutil.make_archive(archive.with_suffix(""), "zip", tmp_path, "DHSD")
    for _ in range(2):
        result = CliRunner().invoke(app, ["data", "fetch", "--server", address, "--json"])
        counts = {"name": "dhsd-words", "writers": 2, "train": 4, "test": 2, "extra": 0, "damaged": 0}
        assert json.loads(result.stdout) == counts
        archive.unlink(missing_ok=True)
    assert available() == ["dhsd-words"]
    assert read_samples("dhsd-words") == read_samples(original)


def test_a_set_in_two_tarballs_keeps_its_splits(site, tmp_path):
    folder, address = site
    original = publishers.word_crops(tmp_path / "crops", "_")
    for split, archive in DOWNLOADS["cerug-en"].archives.items():
        shutil.make_archive(folder / archive.removesuffix(".tar.gz"), "gztar", original, split)
    fetched = fetch(DOWNLOADS["cerug-en"], address).samples
    assert [(s.writer, s.split, s.image) for s in fetched] == [
        (s.writer, s.split, s.image) for s in read_samples(original)
    ]


@pytest.mark.parametrize(("served", "cause"), [(None, "404"), (b"PK\x03\x04 cut short", "damaged")])
def test_a_failed_download_names_the_cause_and_leaves_nothing(site, served, cause):
    folder, address = site
    publishers.write(folder, {DOWNLOADS["dhsd"].archives["dhsd"]: served} if served else {})
    with pytest.raises(InktraceError, match=cause):
        fetch(DOWNLOADS["dhsd"], address)
    assert not list(data_folder().iterdir())


@pytest.mark.parametrize("sound", [True, False])
def test_an_archive_is_checked_against_its_publishers_checksum(site, tmp_path, sound):
    folder, address = site
    archive = folder / DOWNLOADS["dhsd"].archives["dhsd"]
    shutil.make_archive(archive.with_suffix(""), "zip", publishers.dhsd(tmp_path / "DHSD"))
    md5 = hashlib.md5(archive.read_bytes() if sound else b"other").hexdigest()
    record = {"files": [{"key": "DHSD.zip", "checksum": f"md5:{md5}"}]}
    publishers.write(folder, {"api/records/18743313": json.dumps(record).encode()})
    if sound:
        assert len(fetch(DOWNLOADS["dhsd"], address).samples) == 6
    else:
        with pytest.raises(InktraceError, match="checksum"):
            fetch(DOWNLOADS["dhsd"], address)
    assert [path.name for path in data_folder().iterdir()] == ["dhsd-words.parquet"] * sound


BODY = random.Random(0).randbytes(400_000)


def moody(*moods):
    """A handler that answers each request in the next mood, and the headers that it was sent."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            mood = moods[len(asked)]
            asked.append(self.headers)
            start = 0 if mood == "no ranges" else int(self.headers.get("Range", "bytes=0-")[6:-1])
            status = {"busy": 429, "gone": 404}.get(mood, 206 if start else 200)
            body = BODY[start:] if status < 400 else b""
            self.send_response(status if start < len(BODY) else 416)
            self.send_header("Retry-After", "1")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:150_000] if mood == "breaks" else body)

    return Handler, asked


def test_a_busy_server_is_waited_for_and_told_who_asks(tmp_path):
    handler, asked = moody("busy", "fine")
    start = time.monotonic()
    with serving(handler) as address:
        download(address, tmp_path / "file")
    assert time.monotonic() - start >= 1
    assert (tmp_path / "file").read_bytes() == BODY
    assert all(headers["User-Agent"].startswith("Inktrace") for headers in asked)


@pytest.mark.parametrize("then", ["fine", "no ranges"])
def test_a_download_goes_on_from_where_it_broke_off_in_this_run_or_the_next(tmp_path, then):
    handler, asked = moody("breaks", "breaks", "gone", then, "fine")
    steps = []
    with serving(handler) as address:
        with pytest.raises(InktraceError, match="404"):
            download(address, tmp_path / "file")
        had = (tmp_path / "file").stat().st_size
        for _ in range(2):
            download(
                address, tmp_path / "file", hashlib.md5(BODY).hexdigest(), lambda *step: steps.append(step)
            )
    assert had > 150_000 and asked[3]["Range"] == f"bytes={had}-"
    assert (tmp_path / "file").read_bytes() == BODY
    assert steps[-1] == (len(BODY), len(BODY))
