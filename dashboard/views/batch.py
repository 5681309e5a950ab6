"""Batch: attribute a whole folder or zip, page by page."""

from collections import Counter
from collections.abc import Set
from functools import partial
from typing import cast

import streamlit as st

from dashboard.server.jobs import Job
from dashboard.server.tabs import tab
from dashboard.server.visit import workspace
from dashboard.text import counted, markdown_text
from dashboard.widgets.answer import VERDICTS, reveal
from dashboard.widgets.gallery import demos, gallery_heading, gallery_title, switch_gallery
from dashboard.widgets.jobs import follow
from dashboard.widgets.page import empty_state, messages
from dashboard.widgets.past import answer_cells, answer_table, show_past
from dashboard.widgets.sources import choose_sources
from engine.ink.files import File, list_files
from engine.progress import Progress
from engine.sheets import csv_bytes
from engine.writers.batch import COLUMNS, Row, identify_files, still_recorded
from engine.writers.demo import load_demo
from engine.writers.enrolment import storable
from engine.writers.gallery import Gallery

OUTCOMES = {**VERDICTS, "error": "Not read"}


class Batch:
    """A job and its rows so far, so that a stopped batch shows what it has."""

    def __init__(self, gallery: Gallery, files: list[File]) -> None:
        self.gallery, self.revision, self.files = gallery.name, gallery.revision, files
        self.rows: list[Row] = []
        self.finished = False
        self._erasure = tab().erasure
        self.job = Job(partial(self._run, gallery))

    def _run(self, gallery: Gallery, progress: Progress) -> None:
        for row in identify_files(gallery, self.files, progress):
            self.rows.append(row)
        self.finished, self.files = True, []

    def digests(self) -> Set[str]:
        return {row.answer.digest for row in self.rows.copy() if row.answer}

    def forget(self, erased: Set[str]) -> None:
        """Carrying on would store the erased pages again."""
        self.job.stop()
        self.files = []

    def drop_erased(self) -> None:
        if self._erasure != tab().erasure:
            self.rows, self._erasure = still_recorded(workspace(), self.rows), tab().erasure

    @property
    def folder(self) -> str:
        """What every file's name starts with, and so the table leaves out."""
        names = [row.file for row in self.rows]
        starts = (names[0][: end + 1] for end, letter in enumerate(names[0]) if letter in "/\\")
        return max((start for start in starts if all(name.startswith(start) for name in names)), default="")


def ask(gallery: Gallery, busy: bool) -> list[File] | None:
    """The files to identify, on the run in which the user says go."""
    sources = choose_sources("Scans, PDFs or zips of them", "batch")
    with st.container(horizontal=True):
        asked = st.button("Identify all", type="primary", icon=":material/play_arrow:", disabled=busy)
        st.button(
            "Try it on the demo's samples",
            icon=":material/touch_app:",
            on_click=try_demo,
            args=[gallery.name],
            disabled=busy,
        )
    if st.session_state.pop("batch-demo", False):
        return list_files([example.document for example in load_demo(gallery.name).examples])
    if asked and not sources:
        st.toast("Add some files first.", icon=":material/upload:")
    return list_files(sources) if asked else None


def try_demo(current: str) -> None:
    switch_gallery(current if current in demos() else demos()[0])
    st.session_state["batch-demo"] = True


def latest() -> Batch | None:
    return cast(Batch | None, tab().holdings.get("batch"))


def start(gallery: Gallery, files: list[File]) -> None:
    if not ((batch := latest()) and batch.job.running):
        tab().holdings["batch"] = Batch(gallery, files)
    st.rerun()


def show_standing(batch: Batch, gallery: Gallery) -> None:
    """Where the table is not what pressing the button now would give."""
    title = markdown_text(gallery_title(batch.gallery))
    if batch.gallery != gallery.name:
        st.info(f"These answers are from the gallery “{title}”.", icon=":material/info:")
    elif batch.revision != gallery.revision:
        advice = "Press **Identify all** for today's."
        st.info(f"“{title}” has changed since these answers were given. {advice}", icon=":material/info:")
    if not batch.finished:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/pause_circle: Stopped after {counted(len(batch.rows), 'page')}.")
            if batch.files and st.button("Carry on", icon=":material/play_arrow:"):
                start(gallery, batch.files)


def show_results(batch: Batch) -> None:
    tally = Counter(row.outcome for row in batch.rows)
    with st.grid(4, min_column_width=140, gap="small", key="tally"):
        for outcome, label in OUTCOMES.items():
            st.metric(label, f"{tally[outcome]:,}", border=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        search = st.text_input(
            "Search",
            placeholder="File or writer",
            icon=":material/search:",
            label_visibility="collapsed",
            key=f"batch-search-{batch.job.id}",
            persist_state="session",
        )
        outcomes = st.pills(
            "Show only",
            [outcome for outcome in OUTCOMES if tally[outcome]],
            selection_mode="multi",
            format_func=OUTCOMES.__getitem__,
            key=f"batch-only-{batch.job.id}",
            persist_state="session",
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
    folder = batch.folder
    cells = [table_row(row, folder) for row in rows]
    for index in answer_table(cells, f"batch-{batch.job.id}-{len(batch.rows)}-{search}-{outcomes}"):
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

batch = latest()
if files := ask(gallery, busy=bool(batch and batch.job.running)):
    start(gallery, files)
if batch and follow(batch.job, "Identifying pages", "The answers so far are kept."):
    with messages():
        batch.job.result()
    batch.drop_erased()
    if batch.rows or batch.files:
        show_standing(batch, gallery)
    if batch.rows:
        show_results(batch)
        reveal(".st-key-tally", batch.job.id)
if not batch or batch.job.running or not batch.rows:
    empty_state("stacks", "The table appears here", "A batch goes on while you look at other pages.")
