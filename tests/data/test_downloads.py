import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from typer.testing import CliRunner

from engine.cli import app
from engine.data.catalogue import available, read_samples
from engine.data.downloads import DOWNLOADS, fetch
from engine.errors import InktraceError
from engine.places import data_folder
from tests.data import publishers


@pytest.fixture
def site(tmp_path):
    """A folder, and the address at which it is served on loopback."""
    folder = tmp_path / "site"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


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
