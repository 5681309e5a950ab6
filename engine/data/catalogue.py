"""Finds data sets by name or path, and reads them."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import pyarrow as pa
import pyarrow.parquet as pq

from engine.data.layouts import read_layout
from engine.data.pens import drawn
from engine.data.samples import Sample
from engine.errors import InktraceError
from engine.ink.files import typed_path
from engine.ink.read import decode
from engine.outputs import replacing
from engine.places import data_folder

COLUMNS = [column.name for column in fields(Sample)]
# A tablet's words have, in place of `image`, a list of points for each stroke.
STROKE_COLUMNS = [*COLUMNS[:-1], "x", "y"]

# Enough words to repay starting a process.
WORDS_PER_JOB = 2000


@dataclass(frozen=True)
class DataSet:
    """`damaged` holds the ids of the samples that were skipped."""

    name: str
    samples: list[Sample]
    damaged: list[str]


def available() -> list[str]:
    """The names of the writer data sets in the data folder: Parquet files, and folders with subfolders."""
    files = {file.stem for file in data_folder().glob("*.parquet") if has_writers(file)}
    folders = {folder.parent.name for folder in data_folder().glob("*/*/")}
    return sorted(name for name in files | folders if not name.startswith("."))


def has_writers(file: Path) -> bool:
    try:
        names = set(pq.read_schema(file).names)
        return names >= set(COLUMNS) or names >= set(STROKE_COLUMNS)
    except (pa.ArrowException, OSError):
        return False


def locate(source: str | Path) -> Path:
    """A data set's file or folder, given its name in the data folder or its path."""
    for path in (data_folder() / f"{source}.parquet", data_folder() / source, typed_path(source)):
        if path.exists():
            return path.resolve()
    there = ", ".join(available()) or "none: set INKTRACE_DATA, or see `inktrace data`"
    raise InktraceError(f"There is no data set {source}. Those in {data_folder()} are: {there}.")


def read_set(source: str | Path) -> DataSet:
    """A data set, with every picture decoded once to find the damaged ones."""
    from joblib import Parallel, cpu_count, delayed

    path = locate(source)
    samples = read_parquet(path) if path.suffix == ".parquet" else read_layout(path)
    jobs = min(cpu_count(), 1 + len(samples) // WORDS_PER_JOB)
    sound = Parallel(jobs, batch_size=200)(delayed(is_sound)(sample.image) for sample in samples)
    return DataSet(
        path.stem if path.is_file() else path.name,
        samples=[sample for sample, kept in zip(samples, sound, strict=True) if kept],
        damaged=[sample.id for sample, kept in zip(samples, sound, strict=True) if not kept],
    )


def read_samples(source: str | Path) -> list[Sample]:
    """A data set's samples. A Parquet file is taken on trust, which is many times quicker than `read_set`."""
    path = locate(source)
    return read_parquet(path) if path.suffix == ".parquet" else read_set(path).samples


def is_sound(image: bytes) -> bool:
    try:
        decode(image or b"")
    except InktraceError:
        return False
    return True


def read_parquet(path: Path) -> list[Sample]:
    if not has_writers(path):
        raise InktraceError(f"{path} is not a Parquet file with the columns {', '.join(COLUMNS)}.")
    try:
        # `read_table` would import pandas, which takes longer than the reading.
        with pq.ParquetFile(path) as file:
            if "image" not in file.schema_arrow.names:
                return list(_drawn_set(path, path.stat().st_mtime_ns))
            return [Sample(**row) for row in file.read(columns=COLUMNS).to_pylist()]
    except (pa.ArrowException, OSError) as error:
        raise InktraceError(f"{path} is damaged: {error}") from error


@cache
def _drawn_set(path: Path, _changed: int) -> list[Sample]:
    return [_in_a_pen(row) for row in read_strokes(path)]


def read_strokes(path: Path) -> list[dict[str, Any]]:
    with pq.ParquetFile(path) as file:
        return list(file.read(columns=STROKE_COLUMNS).to_pylist())


def _in_a_pen(row: dict[str, Any]) -> Sample:
    """Every word gets a pen of its own, so that the pen says nothing of the writer."""
    picture = drawn(row.pop("x"), row.pop("y"), zlib.crc32(row["id"].encode()))
    return Sample(**row, image=cv2.imencode(".png", picture)[1].tobytes())


def write_parquet(samples: Sequence[Sample], path: Path) -> None:
    with replacing(path) as file:
        pq.write_table(pa.Table.from_pylist([asdict(sample) for sample in samples]), file)
