"""What every study's section shows around its chart: which results, the verdicts, and the figures."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from dashboard.server.visit import is_public
from dashboard.text import markdown_text
from engine.errors import InktraceError
from engine.sheets import csv_bytes
from engine.store.figures import read_figures
from engine.studies.findings import findings, where
from engine.studies.published import WRITERS, printed_as, published
from engine.studies.results import Row, by_run, readable, result_files

BADGES = {
    "agrees": ":blue-badge[:material/check: Agrees]",
    "disagrees": ":orange-badge[:material/close: Disagrees]",
    "within noise": ":gray-badge[:material/blur_on: Within noise]",
    "not tested": ":gray-badge[:material/question_mark: Not tested]",
    "mixed": ":violet-badge[:material/contrast: Mixed]",
}


def figures_in(path: Path) -> list[Row]:
    return _read(path, path.stat().st_mtime_ns if path.exists() else 0)


@st.cache_data(max_entries=64, show_spinner=False)
def _read(path: Path, changed: int) -> list[Row]:
    return read_figures(path)


def choose_run(study: str) -> list[Row]:
    """The shipped results, or the owner's own where they have some and pick them."""
    files = {
        source: path for source, path in result_files(study).items() if source == "shipped" or not is_public()
    }
    runs = by_run([row | {"source": source} for source, path in files.items() for row in figures_in(path)])
    if not runs:
        raise InktraceError(f"There are no results yet. Run: inktrace study run {study}")
    name = st.selectbox("Results", runs, key=f"{study}-run", width=320) if len(runs) > 1 else next(iter(runs))
    return runs[name]


def choose_data(study: str, rows: Sequence[Row], label: str = "Data set") -> list[Row]:
    sets = list(dict.fromkeys(row["data"] for row in rows))
    if len(sets) == 1:
        return list(rows)
    data = st.segmented_control(
        label, sets, default=sets[0], required=True, format_func=markdown_text, key=f"{study}-data"
    )
    return where(rows, data=data)


def choose_metric(study: str) -> str:
    names = {"top1": "Top-1", "top5": "Top-5"}
    metric = st.segmented_control(
        "Accuracy",
        names,
        default="top1",
        required=True,
        format_func=names.__getitem__,
        key=f"{study}-metric",
    )
    return str(metric)


def printed_beside(study: str, rows: Sequence[Row]) -> list[Row]:
    """The paper's figures on the same data set, where it has any."""
    return where(published(study), data=printed_as(rows[0]["data"]))


def provenance(rows: Sequence[Row]) -> None:
    first = rows[0]
    devices = " and ".join(dict.fromkeys(row["device"] for row in rows))
    text = (
        f"{first['data']}, {first['among']:,} writers · preset {first['preset']} · seed {first['seed']} "
        f"· {devices}. Bars are 95% intervals over writers; they leave out the luck of the seed."
    )
    if "top1" in first and (name := printed_as(first["data"])) and first["among"] < WRITERS[name]:
        text += (
            f" The paper chooses among {WRITERS[name]} writers, which is harder: compare gaps, not levels."
        )
    st.caption(markdown_text(text))


def verdicts(study: str, rows: Sequence[Row]) -> None:
    if found := findings(study, rows):
        st.markdown("**What the paper claims, and whether these results agree**")
    for finding in found:
        claim, evidence = markdown_text(finding.claim), markdown_text(finding.evidence)
        st.markdown(f"{BADGES[finding.verdict]} {claim}  \n:small[{evidence}]")


def figures(study: str, rows: Sequence[Row]) -> None:
    """The rows as a table to open, and as CSV with the published ones marked as such."""
    with st.container(horizontal=True, vertical_alignment="center"):
        csv_download(
            study, [*rows, *(row | {"study": study, "source": "published"} for row in published(study))]
        )
        wanted = st.toggle("Show the table", key=f"{study}-table")
    if wanted:
        st.dataframe([readable(row) for row in rows], hide_index=True)


def csv_download(name: str, rows: Sequence[Row]) -> None:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    st.download_button(
        "Download CSV",
        csv_bytes(columns, ([row.get(column) for column in columns] for row in rows)),
        f"{name}.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
        key=f"{name}-csv",
    )
