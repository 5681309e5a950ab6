"""Batch: attribute a whole folder or zip, page by page."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import streamlit as st

from dashboard.text import counted, markdown_text
from dashboard.widgets.answer import VERDICTS
from dashboard.widgets.gallery import demos, gallery_heading, switch_gallery
from dashboard.widgets.page import empty_state, progress_bar
from dashboard.widgets.past import answer_cells, answer_table, show_past
from dashboard.widgets.sources import choose_sources
from engine.ink.files import File, list_files
from engine.sheets import csv_bytes
from engine.writers.batch import COLUMNS, Row, identify_files
from engine.writers.demo import load_demo
from engine.writers.enrolment import storable
from engine.writers.gallery import Gallery

OUTCOMES = {**VERDICTS, "error": "Not read"}


@dataclass
class Batch:
    """Its rows outlast the rerun that any click causes, so a stopped batch shows what it has."""

    gallery: tuple[str, int]
    files: list[File]
    rows: list[Row] = field(default_factory=list)
    finished: bool = False

    @cached_property
    def folder(self) -> str:
        """What every file's name starts with, and so the table leaves out."""
        names = [row.file for row in self.rows]
        starts = (names[0][: end + 1] for end, letter in enumerate(names[0]) if letter in "/\\")
        return max((start for start in starts if all(name.startswith(start) for name in names)), default="")


def ask(gallery: Gallery) -> list[File] | None:
    """The files to identify, on the run in which the user says go."""
    sources = choose_sources("Scans, PDFs or zips of them", "batch-files")
    with st.container(horizontal=True):
        asked = st.button("Identify all", type="primary", icon=":material/play_arrow:")
        st.button(
            "Try it on the demo's samples",
            icon=":material/touch_app:",
            on_click=try_demo,
            args=[gallery.name],
        )
    if st.session_state.pop("batch-demo", False):
        return list_files([example.document for example in load_demo(gallery.name).examples])
    if asked and not sources:
        st.toast("Add some files first.", icon=":material/upload:")
    return list_files(sources) if asked else None


def try_demo(current: str) -> None:
    switch_gallery(current if current in demos() else demos()[0])
    st.session_state["batch-demo"] = True


def run(gallery: Gallery, files: list[File]) -> None:
    batch = st.session_state["batch"] = Batch((gallery.name, gallery.revision), files)
    stop = st.empty()
    stop.button("Stop", icon=":material/stop:", help="The answers so far are kept.")
    with progress_bar("Identifying pages") as progress:
        for row in identify_files(gallery, files, progress):
            batch.rows.append(row)
    batch.finished, batch.files = True, []
    stop.empty()


def show_results(batch: Batch) -> None:
    tally = Counter(row.outcome for row in batch.rows)
    with st.grid(4, min_column_width=140, gap="small"):
        for outcome, label in OUTCOMES.items():
            st.metric(label, f"{tally[outcome]:,}", border=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        search = st.text_input(
            "Search", placeholder="File or writer", icon=":material/search:", label_visibility="collapsed"
        )
        outcomes = st.pills(
            "Show only",
            [outcome for outcome in OUTCOMES if tally[outcome]],
            selection_mode="multi",
            format_func=OUTCOMES.__getitem__,
            label_visibility="collapsed",
        )
        rows = [row for row in batch.rows if row.outcome in (outcomes or OUTCOMES) and row.mentions(search)]
        st.download_button(
            f"CSV of {counted(len(rows), 'row')}",
            lambda: csv_bytes(COLUMNS, (row.cells() for row in rows)),
            "inktrace-batch.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    if not rows:
        st.caption("No row fits the filter.")
        return
    reused = sum(row.reused for row in batch.rows)
    earlier = f" {counted(reused, 'answer')} came from an earlier run." if reused else ""
    st.caption(f"Tick a row to see its writing and the evidence. Click a heading to sort.{earlier}")
    cells = [table_row(row, batch.folder) for row in rows]
    for index in answer_table(cells, f"batch-{id(batch)}-{search}-{outcomes}"):
        if answer := rows[index].answer:
            show_past(answer)
        else:
            st.error(markdown_text(storable(str(rows[index].error))), icon=":material/error:")


def table_row(row: Row, folder: str) -> dict[str, object]:
    where = {"File": storable(row.file.removeprefix(folder)), "Page": row.page}
    if row.answer:
        return where | answer_cells(row.answer)
    return where | {
        "Verdict": OUTCOMES["error"],
        "Problem": storable(str(row.error).removeprefix(f"{row.file}: ")),
    }


gallery = gallery_heading("Batch", "Attribute a folder of scans and PDFs, page by page.")
if not len(gallery.roster):
    empty_state("group", "Nobody is enrolled in this gallery", "Add some known writing, or choose a demo.")
    st.page_link("views/writers/page.py", label="Enrol writers", icon=":material/arrow_forward:")
    st.stop()

if files := ask(gallery):
    run(gallery, files)
batch = st.session_state.get("batch")
if batch is None or batch.gallery != (gallery.name, gallery.revision):
    empty_state("stacks", "The table appears here", "A batch that is stopped picks up where it was.")
    st.stop()
if not batch.finished:
    notice = st.empty()
    with notice.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/pause_circle: Stopped after {counted(len(batch.rows), 'page')}.")
        resume = st.button("Carry on", icon=":material/play_arrow:")
    if resume:
        notice.empty()
        run(gallery, batch.files)
show_results(st.session_state["batch"])
