"""What an archive costs to store. The pages come prepared, so that this measures the store and no network.

Each job runs in a process of its own: `python -m tests.bench.storage JOB FOLDER PAGES`.
"""

import json
import shutil
import subprocess
import sys
import time
import uuid
from itertools import batched
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from engine.ink.read import Document
from engine.ink.writing import Word, Writing
from engine.store import Workspace
from engine.writers.gallery import Gallery, gallery_names
from engine.writers.packing import pack_inks
from engine.writers.pages import Page
from engine.writers.transfer import export_gallery, import_gallery
from tests.bench.figures import Figure
from tests.bench.growth import MOST_MEMORY, MOST_TIME
from tests.store.formats.freeze import thaw

SIZES = 1_000, 10_000
PAGES_EACH, ORIGINAL_BYTES, WORDS, DIMENSIONS = 100, 100_000, 10, 128
# The records are written anew, and they do grow with the archive.
MOST_ERASING = 2


class Prepared:
    """Stands for the model."""

    hash = "prepared"

    def embed(self, inks):
        return np.stack([ink.ravel()[:DIMENSIONS] for ink in inks]).astype(np.float32)


def pages(numbers):
    for number in numbers:
        rng = np.random.default_rng(number)
        inks = rng.integers(256, size=(WORDS, 16, 64), dtype=np.uint8)
        writing = Writing(inks[0], tuple(Word((0, 0, 64, 16), 0, ink) for ink in inks), "line")
        yield Page(Document(f"{number}.jpg", rng.bytes(ORIGINAL_BYTES)), 1, writing)


def enrol(gallery, folder, count):
    for numbers in batched(range(count), PAGES_EACH, strict=True):
        gallery.enrol_pages(f"Hand {numbers[0]}", pages(numbers))


def export(gallery, folder, count):
    with (folder / "export.zip").open("wb") as file:
        export_gallery(gallery, file)


def erase(gallery, folder, count):
    gallery.remove("Hand 0")


def import_(gallery, folder, count):
    import_gallery(folder / "export.zip", workspace=Workspace(folder / "imported"))


def migrate(gallery, folder, count):
    gallery_names(Workspace(folder / "earlier"))


JOBS = {
    "Enrolling": enrol,
    "Exporting": export,
    f"Erasing a writer of {PAGES_EACH} pages among": erase,
    "Importing": import_,
    "Migrating from format 1": migrate,
}


def archive(inputs):
    costs = {}
    for count in SIZES:
        folder = inputs.folder / f"archive-{count}"
        _write_format_1(folder / "earlier", count)
        costs[count] = [_cost(job, folder, count) for job in JOBS.values()]
        shutil.rmtree(folder)
    for (title, job), small, large in zip(JOBS.items(), *costs.values(), strict=True):
        measure = f"{title} {SIZES[1]:,} prepared pages against {SIZES[0]:,}"
        detail = f"{large[0]:.2f} s against {small[0]:.2f} s of the processor's time"
        most = MOST_ERASING if job is erase else MOST_TIME
        yield Figure(f"{measure}: time", large[0] / small[0], "×", detail, most=most)
        detail = f"{large[1]:.2f} GB against {small[1]:.2f} GB"
        if job is migrate:  # DuckDB's buffers fill to their limit, which the smaller database does not reach.
            yield Figure(f"{title} {SIZES[1]:,} prepared pages: memory", large[1], "GB", detail, most=1)
        else:
            yield Figure(f"{measure}: memory", large[1] / small[1], "×", detail, most=MOST_MEMORY)


def _cost(job, folder, count):
    """The processor's seconds for the job alone, and the process's peak gigabytes."""
    meter = [sys.executable, Path(__file__).with_name("meter.py")]
    own = [sys.executable, "-m", "tests.bench.storage", job.__name__, folder, str(count)]
    _, gigabytes = json.loads(subprocess.check_output([*meter, *own]))
    return float((folder / "seconds").read_text()), gigabytes


def _write_format_1(folder, count):
    folder.parent.mkdir()
    with duckdb.connect(thaw(1, folder).database, config={"force_compression": "uncompressed"}) as db:
        for some in batched(pages(range(count)), 500, strict=True):
            inks = [[word.ink for word in page.writing.words] for page in some]
            columns = {
                "id": [uuid.uuid4().hex for _ in some],
                "digest": [page.document.digest for page in some],
                "data": [page.document.data for page in some],
                "inks": list(map(pack_inks, inks)),
                "vectors": [Prepared().embed(own).tobytes() for own in inks],
            }
            db.register("new", pa.table(columns))
            db.execute(f"""
                INSERT INTO documents SELECT digest, part, data[part * 65536 + 1 : part * 65536 + 65536]
                FROM (SELECT *, unnest(range({-(-ORIGINAL_BYTES // 65536)})) AS part FROM new);
                INSERT INTO samples
                SELECT id, id[:2], 'page', digest, 1, {WORDS}, '', now(), 'a', 1 FROM new;
                INSERT INTO embeddings SELECT id, 'prepared', inks, vectors FROM new;
            """)


if __name__ == "__main__":
    name, folder, count = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
    gallery = Gallery(workspace=Workspace(folder / "home"), model=Prepared())
    gallery.writers()  # DuckDB imports what it needs on the first query.
    started = time.process_time()
    {job.__name__: job for job in JOBS.values()}[name](gallery, folder, count)
    (folder / "seconds").write_text(str(time.process_time() - started))
