"""Finds data sets by name or path, and reads them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from engine.data.layouts import read_layout
from engine.data.samples import Sample
from engine.errors import InktraceError
from engine.ink.read import decode
from engine.places import data_folder

COLUMNS = [column.name for column in fields(Sample)]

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
        return set(COLUMNS) <= set(pq.read_schema(file).names)
    except (pa.ArrowException, OSError):
        return False


def locate(source: str | Path) -> Path:
    """A data set's file or folder, given its name in the data folder or its path."""
    for path in (data_folder() / f"{source}.parquet", data_folder() / source, Path(source).expanduser()):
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
            return [Sample(**row) for row in file.read(columns=COLUMNS).to_pylist()]
    except (pa.ArrowException, OSError) as error:
        raise InktraceError(f"{path} is damaged: {error}") from error


def write_parquet(samples: Sequence[Sample], path: Path) -> None:
    unfinished = path.with_suffix(".part")
    pq.write_table(pa.Table.from_pylist([asdict(sample) for sample in samples]), unfinished)
    unfinished.replace(path)
