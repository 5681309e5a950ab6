"""Studies and training write plain JSON lines, because GPU hosts lack DuckDB. Charts read them here."""

from pathlib import Path
from typing import Any

import duckdb


def read_figures(path: Path) -> list[dict[str, Any]]:
    """A file's rows, each with every column. None at all where the file is missing or empty."""
    if not path.is_file() or not path.stat().st_size:
        return []
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.execute("SELECT * FROM read_ndjson(?, sample_size = -1)", [str(path)])
        columns = [column[0] for column in db.description]
        return [dict(zip(columns, row, strict=True)) for row in db.fetchall()]
