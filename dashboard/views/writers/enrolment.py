"""Enrolling from dropped files, or from zips with a folder for each writer."""

from collections.abc import Sequence

import streamlit as st

from dashboard.text import counted, markdown_text
from dashboard.widgets.gallery import switch_gallery
from dashboard.widgets.page import messages, progress_bar
from dashboard.widgets.writing import FORMATS, upload_documents
from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.read import Document
from engine.writers.enrolment import Enrolment
from engine.writers.gallery import Gallery

_PROBLEMS_SHOWN = 10


def show_enrolment(gallery: Gallery, expanded: bool) -> None:
    # A new key is how Streamlit empties a widget.
    form = st.session_state.setdefault("enrolments", 0)
    with st.expander("Enrol known writing", expanded, icon=":material/person_add:"):
        files, who = st.columns([3, 2], gap="medium")
        with files:
            documents = upload_documents("Words, lines or pages, or a zip", f"known-{form}")
            st.caption(
                f"{FORMATS}. For many writers at once, drop a zip with a folder for each, and no name."
            )
        with who:
            name = st.text_input(
                "Writer", key=f"name-{form}", placeholder="A new name, or one already enrolled"
            )
            skip_bad = st.checkbox(
                "Skip files that can't be read", help="Otherwise one stops its whole writer."
            )
            pressed = st.button("Enrol", type="primary")
        if pressed:
            with messages():
                enrolments = _enrol(gallery, name.strip(), documents, skip_bad)
                st.session_state["enrolled"] = enrolments
                if enrolled := [each.writer for each in enrolments if each.enrolled]:
                    st.session_state["writer"] = enrolled[0]
                    switch_gallery(gallery.name)
                if len(enrolled) == len(enrolments):
                    st.session_state["enrolments"] += 1
                    st.rerun()
        _show_outcome(st.session_state.pop("enrolled", []))


def _enrol(gallery: Gallery, name: str, documents: list[Document], skip_bad: bool) -> list[Enrolment]:
    if not documents:
        raise InktraceError("Add some files first.")
    if not name and not any(file.folders for file in list_files(documents)):
        raise InktraceError("Give the writer's name. Only a zip with a folder for each writer needs none.")
    with progress_bar("Enrolling") as progress:
        if name:
            return [gallery.enrol(name, documents, progress, skip_bad)]
        return gallery.enrol_folders(documents, progress, skip_bad)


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
