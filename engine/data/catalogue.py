"""Finds data sets by name or path, and reads them."""

from dataclasses import fields
from pathlib import Path

import pyarrow.parquet as pq

from engine.data.samples import Sample
from engine.errors import InktraceError
from engine.places import data_folder

COLUMNS = [column.name for column in fields(Sample)]


def available() -> list[str]:
    """The names of the writer data sets in the data folder."""
    files = sorted(data_folder().glob("*.parquet"))
    return [file.stem for file in files if set(COLUMNS) <= set(pq.read_schema(file).names)]


def read_samples(source: str | Path) -> list[Sample]:
    """Every sample of a data set, given its name in the data folder or its path."""
    for path in (data_folder() / f"{source}.parquet", Path(source)):
        if path.is_file():
            return [Sample(**row) for row in pq.read_table(path, columns=COLUMNS).to_pylist()]
    raise InktraceError(f"There is no data set named {source} in {data_folder()}.")
