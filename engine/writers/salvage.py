"""A new workspace from all that can still be read of a damaged one, which is left as it is."""

import io
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection
from PIL import Image

from engine.errors import InktraceError
from engine.ink.read import Document, page_count
from engine.progress import Progress, silent
from engine.scoring.model import default_model
from engine.store import Workspace, damage, galleries, identifications
from engine.store.backup import own_work
from engine.store.files import DamagedFileError, Staging
from engine.writers.enrolment import place_of, read_again

_LEFT_BY_A_STOP = {"lock", "incoming", "fresh.duckdb", "fresh.duckdb.wal"}
_TABLES = {
    "samples": "enrolled samples",
    "identifications": "past answers",
    "digit_sets": "kept scripts",
}


@dataclass(frozen=True)
class Salvage:
    """What the new workspace holds, and a sentence for each thing that it lacks."""

    galleries: int
    samples: int
    answers: int
    losses: tuple[str, ...]


def salvage(source: Workspace, folder: str | os.PathLike[str], progress: Progress = silent) -> Salvage:
    """`folder` must be new or empty."""
    target = Workspace(folder)
    if target.folder.is_relative_to(source.folder):
        raise InktraceError(f"{folder} is within the damaged workspace. Choose a folder outside it.")
    if target.folder.is_file() or {path.name for path in target.folder.glob("*")} - _LEFT_BY_A_STOP:
        raise InktraceError(f"{folder} is not an empty folder. Choose a new one.")
    with damage.at_rest(source), target.locked(), target.building() as (db, staged):
        lost = damage.rescue(source, db, staged, progress)
        losses = [
            f"Some {what} may be lost: their records can't be read."
            for table, what in _TABLES.items()
            if table in lost
        ]
        used = {digest for (digest,) in db.execute("SELECT digest FROM used").fetchall()}
        losses += damage.mend_records(db, list(used - staged.sizes.keys()))
        for gallery in galleries.names(db):
            losses += _mend_samples(db, gallery, staged)
        nameless = set(source.files.digests()) - used if "samples" in lost else set()
        unused = staged.sizes.keys() - {
            digest for (digest,) in db.execute("SELECT digest FROM used").fetchall()
        }
        paths = [*map(source.files.path, nameless), *(staged.folder / digest for digest in unused)]
        if count := _set_aside(paths, target.folder / "recovered"):
            losses.append(
                f"Scans that belong to no sample any more are in {target.folder / 'recovered'}: {count:,}."
            )
        for path in own_work(source):
            (copy := target.folder / path.relative_to(source.folder)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copy2(path, copy)
    with target.connect() as db:
        names = galleries.names(db)
        samples = sum(count for name in names for _, count, _ in galleries.writers(db, name))
        return Salvage(len(names), samples, identifications.count(db, None), tuple(losses))


def _mend_samples(db: DuckDBPyConnection, gallery: str, staged: Staging) -> list[str]:
    """A sample outlives its original, or its words and embeddings, but not both."""
    losses = []
    for sample in galleries.samples(db, gallery):
        if {sample.digest, sample.inks, sample.vectors} <= staged.sizes.keys():
            continue
        what = f"{place_of(sample)}, of {sample.writer} in the gallery {gallery},"
        original = (
            Document(sample.label, staged.read(sample.digest)) if sample.digest in staged.sizes else None
        )
        try:
            new = read_again(default_model(), staged, staged.read, sample, original)
        except DamagedFileError:
            galleries.remove(db, gallery, [sample])
            losses.append(f"{what} is lost.")
        else:
            galleries.replace_readings(db, gallery, [new])
            losses += [] if original else [f"{what} keeps its words, without its original."]
    return losses


def _set_aside(paths: Iterable[Path], folder: Path) -> int:
    """Copy those that are pictures or PDFs, to be enrolled again. Returns how many."""
    count = 0
    for path in paths:
        with suppress(InktraceError):
            data = path.read_bytes()
            page_count(Document(path.name, data))
            folder.mkdir(exist_ok=True)
            (folder / f"{path.name[:16]}.{_kind(data)}").write_bytes(data)
            count += 1
    return count


def _kind(data: bytes) -> str:
    with suppress(OSError), Image.open(io.BytesIO(data)) as image:
        return str(image.format).lower()
    return "pdf"
