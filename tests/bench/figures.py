"""A measured figure beside its target, for the terminal and for the Benchmarks page."""

import json
from dataclasses import dataclass

from rich.console import Console
from rich.table import Table

from engine.hardware import processor
from engine.places import ARTIFACTS

HEADINGS = {
    "speed": (
        "Speed",
        "Each ratio comes from one run on the same cores. Inktrace is timed from a file's bytes to its "
        "verdict. Its rivals are timed on their network alone, in single precision, set to run fastest.",
    ),
    "waiting": ("What people wait for", "Wall-clock time. Where a step is repeated, this is the median."),
}


@dataclass(frozen=True)
class Figure:
    """A figure with a target has the `least` that will do, or the `most`."""

    measure: str
    value: float
    unit: str
    detail: str = ""
    least: float | None = None
    most: float | None = None

    def row(self):
        target = met = ""
        if self.least is not None:
            target, met = f"at least {self.least:g} {self.unit}", "yes" if self.value >= self.least else "no"
        elif self.most is not None:
            target, met = f"at most {self.most:g} {self.unit}", "yes" if self.value <= self.most else "no"
        result = f"{self.value:.2f} {self.unit}"
        return {
            "Measure": self.measure,
            "Result": result,
            "Target": target,
            "Met": met,
            "Detail": self.detail,
        }


def show(name, figures, inputs):
    title, method = HEADINGS[name]
    table = Table(*figures[0].row(), title=title, caption=f"{method} {inputs} {processor()}.")
    for figure in figures:
        row = figure.row()
        table.add_row(*row.values(), style="bold" if row["Met"] == "no" else None)
    Console().print(table)


def save(name, figures, inputs):
    title, method = HEADINGS[name]
    record = {
        "title": title,
        "about": f"{method} {inputs}",
        "command": "python -m tests.bench --save",
        "hardware": processor(),
        "rows": [figure.row() for figure in figures],
    }
    path = ARTIFACTS / "benchmarks" / f"{name}.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", "utf-8")
