"""A gallery as one file, to back up or to take to another machine.

The file is a zip: `gallery.json`, `files/DIGEST` for each original, and `words/ID.safetensors` with each
sample's ink and vectors. It holds no pickle, and no name in it is ever used as a path.
"""

import json
import os
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from engine.errors import InktraceError
from engine.ink.read import MAX_PAGES, Document, naming
from engine.ink.zips import open_zip, unzip
from engine.store import Workspace, documents, galleries
from engine.store.galleries import Embedded, Sample
from engine.writers.enrolment import clean_name, storable
from engine.writers.gallery import Gallery
from engine.writers.packing import pack_inks, unpack_inks

FORMAT = 1
_MANIFEST = "gallery.json"
_SAMPLES_A_STEP = 64


def export_gallery(gallery: Gallery, file: BinaryIO) -> None:
    """Write the gallery as it stands at one moment."""
    listed = []
    written: set[str] = set()
    with gallery.workspace.connect() as db, zipfile.ZipFile(file, "w") as archive:
        samples = galleries.samples(db, gallery.name)
        for start in range(0, len(samples), _SAMPLES_A_STEP):
            step = galleries.embedded(db, samples[start : start + _SAMPLES_A_STEP])
            for digest, data in documents.get(db, {one.sample.digest for one in step} - written).items():
                archive.writestr(f"files/{digest}", data)
                written.add(digest)
            for one in step:
                tensors = {str(index): ink for index, ink in enumerate(unpack_inks(one.inks))}
                words = safetensors.save({**tensors, "vectors": one.vectors})
                archive.writestr(f"words/{one.sample.id}.safetensors", words, zipfile.ZIP_DEFLATED, 1)
                listed.append({**vars(one.sample), "added": one.sample.added.isoformat(), "model": one.model})
        manifest = {"format": FORMAT, "name": gallery.name, "samples": listed}
        archive.writestr(_MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1), zipfile.ZIP_DEFLATED)


def import_gallery(
    source: str | os.PathLike[str] | BinaryIO, name: str | None = None, workspace: Workspace | None = None
) -> Gallery:
    """Add an exported gallery, under its own name or another, whole or not at all.

    A gallery that has writers is never overwritten. Vectors from another model are replaced on first use.
    """
    packed: Path | Document
    if isinstance(source, str | os.PathLike):
        label, packed = os.fspath(source), Path(source)
    else:
        label = str(getattr(source, "name", "the file"))
        packed = Document(label, source.read())
    with naming(label):
        archive = open_zip(packed)
    with archive:
        with _checked(label):
            manifest = json.loads(unzip(archive, archive.getinfo(_MANIFEST)))
            if manifest["format"] > FORMAT:
                raise InktraceError("it was exported by a newer Inktrace; upgrade this one")
            own_name, listed = clean_name(manifest["name"]), list(manifest["samples"])
        gallery = Gallery(name or own_name, workspace)
        width = gallery.model.calibration.projection.shape[1] + 1
        with gallery.workspace.connect(
            adding=sum(member.compress_size for member in archive.infolist())
        ) as db:
            if galleries.count_writers(db, gallery.name):
                raise InktraceError(f"There is a gallery named {gallery.name} already. Choose another name.")
            galleries.touch(db, gallery.name)
            for start in range(0, len(listed), _SAMPLES_A_STEP):
                with _checked(label):
                    step = [_read_sample(archive, row) for row in listed[start : start + _SAMPLES_A_STEP]]
                    files = {one.sample.digest: _read_file(archive, one.sample.digest) for one in step}
                    if any(one.model == gallery.model.hash and one.vectors.shape[1] != width for one in step):
                        raise ValueError("vectors of the wrong length")
                documents.put(db, files)
                galleries.add(db, gallery.name, step)
            gallery.workspace.restamp()
    return gallery


@contextmanager
def _checked(label: str) -> Iterator[None]:
    with naming(label):
        try:
            yield
        except (KeyError, TypeError, ValueError, RecursionError, SafetensorError) as error:
            raise InktraceError("not an exported gallery, or a damaged one") from error


def _read_file(archive: zipfile.ZipFile, digest: str) -> bytes:
    document = Document(digest, unzip(archive, archive.getinfo(f"files/{digest}")))
    if document.digest != digest or not document.data:
        raise ValueError("a file differs from its digest")
    return document.data


def _read_sample(archive: zipfile.ZipFile, row: dict[str, Any]) -> Embedded:
    tensors = safetensors.load(unzip(archive, archive.getinfo(f"words/{row['id']}.safetensors")))
    vectors = tensors.pop("vectors")
    inks = [tensors[str(index)] for index in range(len(tensors))]
    sound = inks and all(ink.dtype == np.uint8 and ink.ndim == 2 and ink.any() for ink in inks)
    if not (sound and vectors.ndim == 2 and len(vectors) == len(inks) and np.isfinite(vectors).all()):
        raise ValueError("words and vectors disagree")
    if not 1 <= row["page"] <= MAX_PAGES:
        raise ValueError("no such page")
    sample = Sample(
        id=uuid.uuid4().hex,
        writer=clean_name(row["writer"]),
        name=storable(str(row["name"])),
        digest=str(row["digest"]),
        page=int(row["page"]),
        words=len(inks),
        marks=storable(str(row["marks"])),
        added=datetime.fromisoformat(row["added"]),
    )
    return Embedded(sample, storable(str(row["model"])), pack_inks(inks), vectors)
