"""A gallery as one file, to keep or to take to another machine.

The file is a zip: `gallery.json`, and `files/DIGEST` for each original, and for each sample's ink and
embeddings. It holds no pickle and no path of the owner's, and no name in it is ever used as a path.
"""

import hashlib
import json
import os
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, BinaryIO

import numpy as np
from duckdb import DuckDBPyConnection
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from engine.errors import InktraceError
from engine.ink.read import MAX_BYTES, MAX_PAGES, label_of, naming
from engine.ink.zips import MAX_EXPANSION, unzip
from engine.progress import Progress, silent
from engine.scoring.model import Model
from engine.store import Workspace, galleries
from engine.store.files import DamagedFileError, Staging, is_digest
from engine.store.galleries import NO_ORIGINAL, Sample
from engine.writers.enrolment import clean_name, storable
from engine.writers.gallery import Gallery
from engine.writers.packing import pack_inks, pack_vectors, unpack_inks, unpack_vectors

Export = str | os.PathLike[str] | BinaryIO

FORMAT = 2
_MANIFEST = "gallery.json"
_EXPORTED = "writer", "digest", "page", "words", "marks", "model", "inks", "vectors", "note"


def export_gallery(gallery: Gallery, file: BinaryIO, progress: Progress = silent) -> None:
    """Write the gallery as it stands at one moment. Others may use the workspace meanwhile."""
    with gallery.workspace.connect(progress) as db:
        samples = galleries.samples(db, gallery.name)
    written: set[str] = set()
    listed = []
    with zipfile.ZipFile(file, "w") as archive:
        for sample in samples:
            original = sample.note != NO_ORIGINAL
            for digest in {sample.inks, sample.vectors, *[sample.digest] * original} - written:
                archive.writestr(f"files/{digest}", _stored(gallery, sample, digest))
                written.add(digest)
            named = {"name": sample.label, "added": sample.added.isoformat()}
            listed.append(named | {key: getattr(sample, key) for key in _EXPORTED})
            progress(len(listed), len(samples))
        manifest = {"format": FORMAT, "name": gallery.name, "samples": listed}
        archive.writestr(_MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1), zipfile.ZIP_DEFLATED)


def import_gallery(
    source: Export,
    name: str | None = None,
    workspace: Workspace | None = None,
    progress: Progress = silent,
) -> Gallery:
    """Add an exported gallery, under its own name or another, whole or not at all.

    A gallery that has writers is never overwritten. Another model's samples are read again on first use.
    """
    workspace = workspace or Workspace()
    with workspace.staging() as staged:
        # The zip's index is let go before the records are written, since each is as large as the other.
        gallery, samples = _unpack(source, name, workspace, staged, progress)
        with workspace.change(*galleries.TABLES, adding=staged) as db:
            _check_free(db, gallery.name)
            galleries.add(db, gallery.name, samples)
            workspace.restamp()
    return gallery


def _unpack(
    source: Export, name: str | None, workspace: Workspace, staged: Staging, progress: Progress
) -> tuple[Gallery, list[Sample]]:
    label = str(source if isinstance(source, str | os.PathLike) else getattr(source, "name", "the file"))
    with _checked(label):
        archive = _open(source)
    with archive:
        with _checked(label):
            manifest = json.loads(unzip(archive, archive.getinfo(_MANIFEST)))
            if manifest["format"] > FORMAT:
                raise InktraceError("it was exported by a newer Inktrace; upgrade this one")
            own_name, listed = clean_name(manifest["name"]), list(manifest["samples"])
        gallery = Gallery(name or own_name, workspace)
        with workspace.connect(progress) as db:
            _check_free(db, gallery.name)
        reader, samples = _Reader(archive, manifest["format"], gallery.model, staged), []
        for row in listed:
            with _checked(label):
                samples.append(reader.sample(row))
            progress(len(samples), len(listed))
    return gallery, samples


class _Reader:
    """Checks an export's samples one at a time, and stages their files."""

    def __init__(self, archive: zipfile.ZipFile, format: int, model: Model, staged: Staging) -> None:
        self._archive, self._format, self._model, self._staged = archive, format, model, staged

    def sample(self, row: dict[str, Any]) -> Sample:
        if self._format == 1:
            row = row | {"note": ""}
            tensors = safetensors.load(self._member(f"words/{row['id']}.safetensors"))
            embedded = pack_vectors(tensors.pop("vectors"))
            packed = pack_inks([tensors[str(index)] for index in range(len(tensors))])
        else:
            packed, embedded = self._file(row["inks"]), self._file(row["vectors"])
        if row["note"] != NO_ORIGINAL and row["digest"] not in self._staged.sizes:
            self._staged.put(self._file(row["digest"]), row["digest"])
        if not (1 <= row["page"] <= MAX_PAGES and is_digest(row["digest"])):
            raise ValueError("no such page")
        name = label_of(storable(str(row["name"])))  # Format 1 has the path as its owner gave it.
        return Sample(
            id=uuid.uuid4().hex,
            writer=clean_name(row["writer"]),
            name=name,
            label=name,
            digest=row["digest"],
            page=int(row["page"]),
            words=self._count_words(packed, embedded, row["model"]),
            added=datetime.fromisoformat(row["added"]),
            inks=self._staged.put(packed),
            vectors=self._staged.put(embedded),
            **{key: storable(str(row[key])) for key in ("marks", "model", "note")},
        )

    def _count_words(self, packed: bytes, embedded: bytes, model: str) -> int:
        inks = unpack_inks(packed, MAX_BYTES)
        if not (inks and all(ink.dtype == np.uint8 and ink.ndim == 2 and ink.any() for ink in inks)):
            raise ValueError("no words")
        # Another model's are never unpacked.
        if model == self._model.hash and len(unpack_vectors(embedded)) != len(inks):
            raise ValueError("words and vectors disagree")
        return len(inks)

    def _file(self, digest: str) -> bytes:
        data = self._member(f"files/{digest}")
        if not data or hashlib.sha256(data).hexdigest() != digest:
            raise ValueError("a file differs from its digest")
        return data

    def _member(self, name: str) -> bytes:
        return unzip(self._archive, self._archive.getinfo(name))


def _open(source: Export) -> zipfile.ZipFile:
    """The limits on a zip of scans don't apply: whatever could be exported can be imported."""
    try:
        archive = zipfile.ZipFile(source)
    except OSError as error:
        raise InktraceError(str(error.strerror).lower()) from error
    members = archive.infolist()
    packed = max((member.header_offset for member in members), default=0)
    if sum(member.file_size for member in members) > MAX_BYTES + MAX_EXPANSION * packed:
        archive.close()
        raise ValueError("it unpacks to more than any export does")
    return archive


def _stored(gallery: Gallery, sample: Sample, digest: str) -> bytes:
    try:
        return gallery.workspace.files.read(digest)
    except DamagedFileError as error:
        with gallery.workspace.connect() as db:
            if galleries.by_id(db, gallery.name, [sample.id]) == [sample]:
                raise
        raise InktraceError(f"The gallery {gallery.name} was changed meanwhile. Export it again.") from error


def _check_free(db: DuckDBPyConnection, name: str) -> None:
    if galleries.count_writers(db, name):
        raise InktraceError(f"There is a gallery named {name} already. Choose another name.")


@contextmanager
def _checked(label: str) -> Iterator[None]:
    faults = KeyError, TypeError, ValueError, RecursionError, NotImplementedError
    with naming(label):
        try:
            yield
        except (*faults, SafetensorError, zipfile.BadZipFile, zlib.error) as error:
            raise InktraceError("not an exported gallery, or a damaged one") from error
