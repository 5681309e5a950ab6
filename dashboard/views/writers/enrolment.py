"""Enrolling from dropped files, or from zips with a folder for each writer."""

from collections.abc import Sequence

import streamlit as st

from dashboard.server.jobs import drop_job, find_job, is_running, start_job
from dashboard.server.trays import tray
from dashboard.text import counted, markdown_text, shortened
from dashboard.widgets.gallery import switch_gallery
from dashboard.widgets.jobs import follow
from dashboard.widgets.page import messages
from dashboard.widgets.uploads import FORMATS, upload_documents, with_sidecars
from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.read import Document
from engine.progress import Progress
from engine.writers.enrolment import Enrolment, SeveralFoldersError, check_one_writer
from engine.writers.gallery import Gallery

_PROBLEMS_SHOWN = 10


def show_enrolment(gallery: Gallery, expanded: bool) -> None:
    # A new key is how Streamlit empties a widget.
    form = st.session_state.setdefault("enrolments", 0)
    with st.expander("Enrol known writing", expanded, icon=":material/person_add:"):
        files, who = st.columns([3, 2], gap="medium")
        with files:
            documents = upload_documents("Words, lines or pages, or a zip", "enrol")
            st.caption(
                f"{FORMATS}. For many writers at once, drop a zip with a folder for each, and no name."
            )
        with who:
            name = st.text_input(
                "Writer",
                key=f"name-{form}",
                persist_state="session",
                placeholder="A new name, or one already enrolled",
            )
            skip_bad = st.checkbox(
                "Skip files that can't be read",
                help="Otherwise one stops its whole writer.",
                key="skip-bad",
                persist_state="session",
            )
            pressed = st.button("Enrol", type="primary", disabled=is_running("enrol"))
        with messages():
            if pressed:
                _submit(gallery, name.strip(), documents, skip_bad)
            if (job := find_job("enrol")) and follow(job, "Enrolling", "Writers who are done stay enrolled."):
                drop_job("enrol")
                _finish(job.result() or [])
        _show_outcome(st.session_state.pop("enrolled", []))


def _submit(gallery: Gallery, name: str, documents: list[Document], skip_bad: bool) -> None:
    if not documents:
        raise InktraceError("Add some files first.")
    if not name and not any(file.folders for file in list_files(documents)):
        raise InktraceError("Give the writer's name. Only a zip with a folder for each writer needs none.")
    try:
        for document in documents if name else ():
            check_one_writer(name, list_files(document))
    except SeveralFoldersError as error:
        _ask_how_many(gallery, name, skip_bad, error)
    else:
        _start(gallery, name, skip_bad)


@st.dialog("One writer, or several?")
def _ask_how_many(gallery: Gallery, name: str, skip_bad: bool, error: SeveralFoldersError) -> None:
    st.markdown(markdown_text(error.finding))
    if st.button("Enrol each folder as a writer", type="primary", width="stretch"):
        _start(gallery, "", skip_bad)
    if st.button(f"{markdown_text(shortened(name, 40))} wrote them all", width="stretch"):
        _start(gallery, name, skip_bad)


def _start(gallery: Gallery, name: str, skip_bad: bool) -> None:
    documents = [item.document for item in with_sidecars(tray("enrol").items)]

    def enrol(progress: Progress) -> list[Enrolment]:
        if name:
            return [gallery.enrol(name, documents, progress, skip_bad, one_writer=True)]
        return gallery.enrol_folders(documents, progress, skip_bad)

    start_job("enrol", enrol)
    switch_gallery(gallery.name)
    st.rerun()


def _finish(enrolments: Sequence[Enrolment]) -> None:
    """The form is emptied only if everyone was enrolled, so that the rest can be tried again."""
    st.session_state["enrolled"] = enrolments
    if enrolled := [each.writer for each in enrolments if each.enrolled]:
        st.session_state["writer"] = enrolled[0]
    if enrolled and len(enrolled) == len(enrolments):
        tray("enrol").clear()
        st.session_state["enrolments"] += 1
        st.rerun()


def _show_outcome(enrolments: Sequence[Enrolment]) -> None:
    if done := [each for each in enrolments if each.enrolled]:
        who = markdown_text(done[0].writer) if len(done) == 1 else counted(len(done), "writer")
        words, added = sum(each.words for each in done), sum(each.added for each in done)
        repeated = sum(each.repeated for each in done)
        known = f" {counted(repeated, 'sample')} had been enrolled before." if repeated else ""
        news = f"Enrolled {who}: {counted(words, 'word')} from {counted(added, 'sample')}.{known}"
        st.success(news, icon=":material/check:")
    problems = [
        f"- {'Skipped' if each.enrolled else 'Not enrolled'}: {markdown_text(problem)}"
        for each in enrolments
        for problem in each.problems
    ]
    if len(problems) > _PROBLEMS_SHOWN:
        problems[_PROBLEMS_SHOWN:] = [f"- and {len(problems) - _PROBLEMS_SHOWN:,} more"]
    if problems:
        st.warning("\n".join(problems), icon=":material/warning:")
