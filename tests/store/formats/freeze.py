"""Keep a small workspace of the latest format, for later versions to open: run once for each new format.

python -m tests.store.formats.freeze
"""

import gzip
import tempfile
from pathlib import Path

from engine.store import Workspace, schema
from engine.writers import history
from engine.writers.gallery import Gallery
from tests.drawn import word, words

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        gallery = Gallery.open("letters", Workspace(folder))
        gallery.enrol("O'Brien", words(0, 3))
        gallery.enrol("李明", words(1, 3))
        history.record(gallery, gallery.identify(word(1, 9)), word(1, 9))
        with gallery.workspace.erase():  # Leaves out the free blocks.
            pass
        frozen = Path(__file__).with_name(f"{schema.latest_version()}.duckdb.gz")
        frozen.write_bytes(gzip.compress(gallery.workspace.database.read_bytes(), mtime=0))
