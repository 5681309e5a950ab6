"""Keep a small workspace and export of the latest format, for later versions to open. Run once a format:

python -m tests.store.formats.freeze
"""

import gzip
import shutil
import tempfile
from pathlib import Path

from engine.data.synthetic import draw_page
from engine.ink.read import Document
from engine.store import Workspace, schema
from engine.store.atlas import record_matrix, save_set
from engine.writers import history, transfer
from engine.writers.gallery import Gallery
from engine.writers.pages import Page, find_page
from tests.drawn import encoded, word, words

FROZEN = Path(__file__).parent
HELD = {"Mary": 1, "O'Brien": 3, "李明": 3}


def thaw(version, folder):
    folder.mkdir(exist_ok=True)
    if version == 1:  # It was the database alone.
        Workspace(folder).database.write_bytes(gzip.decompress((FROZEN / "1.duckdb.gz").read_bytes()))
    else:
        shutil.unpack_archive(FROZEN / f"{version}.workspace.zip", folder)
    return Workspace(folder)


def fill(place):
    gallery = Gallery.open("letters", place)
    gallery.enrol("O'Brien", [Document(f"/home/owner/scans/{one.name}", one.data) for one in words(0, 3)])
    gallery.enrol("李明", [Document(f"C:\\Users\\owner\\{one.name}", one.data) for one in words(1, 3)])
    letter = Document("post/letter.png", encoded(draw_page(2, 0, lines=1, words_per_line=5)))
    gallery.enrol_pages("Mary", [Page(letter, 1, find_page(letter, 1).writing.keeping([0, 1]), marked=True)])
    history.record(gallery, gallery.identify(word(1, 9)), word(1, 9))
    save_set(place, "Mine", b"pictures", "encoder", b"embedded")
    record_matrix(place, "{}", ["Mine"], [[1.0]], "Mine;")
    with place.erase():  # Leaves out the free blocks, and the cache.
        return gallery


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with (FROZEN / f"{transfer.FORMAT}.export.zip").open("wb") as file:
            transfer.export_gallery(fill(Workspace(folder)), file)
        shutil.make_archive(FROZEN / f"{schema.VERSION}.workspace", "zip", folder)
