"""Whatever leaves the machine names files only relative to what the user gave."""

import io
import json
import zipfile

import pypdfium2

from engine.ink.files import list_files
from engine.ink.read import Document
from engine.store import Workspace
from engine.writers.findings import find_all
from engine.writers.gallery import Gallery
from engine.writers.publishing import furnish
from engine.writers.report import identification_report
from engine.writers.transfer import export_gallery
from tests.drawn import bytes_in, saved, word, words


def test_paths_keep_just_enough_to_tell_them_apart(tmp_path):
    for box in ("a/box", "b/box", "c"):
        saved(tmp_path / box, [Document("1.png", b"")])
    given = [tmp_path / "a/box/1.png", tmp_path / "b/box/1.png", tmp_path / "c", tmp_path / "c/../c"]
    assert [file.label for file in list_files(given)] == ["a/box/1.png", "b/box/1.png", "c/1.png", "c/1.png"]


def test_exports_published_galleries_and_reports_hold_no_path_of_the_owners(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.writers.publishing.fill_demo", lambda gallery: None)  # It is only slow.
    gallery, file = Gallery.open(), io.BytesIO()
    gallery.enrol("Ada", saved(tmp_path / "secret/known", words(0, 2)))
    export_gallery(gallery, file)
    samples = json.loads(zipfile.ZipFile(file).read("gallery.json"))["samples"]
    assert [sample["name"] for sample in samples] == ["known/0-0.png", "known/0-1.png"]

    furnish(Workspace(tmp_path / "template"), ["default"])
    assert b"known/0-0.png" in (published := bytes_in(tmp_path / "template")) and b"secret" not in published

    findings = find_all(gallery, saved(tmp_path / "secret/asked", [word(0, 9)]))
    report = pypdfium2.PdfDocument(identification_report(gallery, findings, findings[0].answer, findings[0]))
    text = "".join(page.get_textpage().get_text_bounded() for page in report)
    assert "asked/0-9.png" in text and "secret" not in text
