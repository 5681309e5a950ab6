"""One side of a comparison: its files, each page of which the user can look at and mark."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import streamlit as st

from dashboard.text import counted, shortened
from dashboard.widgets.report import marked_exhibit
from dashboard.widgets.writing import Marked, marked_page, show_words
from engine.arrays import Array
from engine.ink.files import list_files
from engine.ink.read import Document
from engine.writers.exhibits import Exhibit, examine
from engine.writers.model import default_model


@dataclass(frozen=True, eq=False)
class Side:
    exhibits: list[Exhibit]
    vectors: Array
    """(words, D)"""


@dataclass(frozen=True, eq=False)
class Examined:
    document: Document
    exhibit: Exhibit
    vectors: Array | None


def examined(upload: Document, known: bool) -> list[Examined]:
    documents = [file.read() for file in list_files(upload)]
    return [_embedded(document, page, known) for document in documents for page in examine(document)]


def uploaded_pages(uploads: Sequence[Document], known: bool) -> list[Examined]:
    unique = {upload.digest: upload for upload in uploads}
    return [page for digest, upload in unique.items() for page in _kept(digest, upload.name, known, upload)]


def show_side(pages: Sequence[Examined], known: bool) -> Side:
    """Shows one page at a time, and returns all of them as the user has marked them."""
    key = "known" if known else "questioned"
    written = [page for page in pages if page.exhibit.inks]
    shown = written[0]
    if len(written) > 1:
        labels = [f"{shortened(page.exhibit.name, 40)}, page {page.exhibit.page}" for page in written]
        shown = written[
            st.selectbox(
                "Page to look at", range(len(written)), format_func=labels.__getitem__, key=f"{key}-page"
            )
        ]
    marked = marked_page(shown.document, shown.exhibit.page, key)
    show_words(marked)

    changes: dict[tuple[str, int], Examined] = st.session_state.setdefault(f"{key}-changes", {})
    changes.pop(_place(shown), None)
    if marked.changed:
        changes[_place(shown)] = _remarked((marked.key, marked.crops, marked.left_out), known, shown, marked)
    pages = [changes.get(_place(page), page) for page in pages]
    vectors = np.concatenate([page.vectors for page in pages if page.vectors is not None])
    st.caption(f"Using {counted(len(vectors), 'word')} from {counted(len(written), 'page')}.")
    return Side([page.exhibit for page in pages], vectors)


def _place(page: Examined) -> tuple[str, int]:
    return page.exhibit.digest, page.exhibit.page


@st.cache_resource(scope="session", max_entries=200, show_spinner="Reading the writing")
def _kept(digest: str, name: str, known: bool, _upload: Document) -> list[Examined]:
    return examined(_upload, known)


@st.cache_resource(scope="session", max_entries=4, show_spinner=False)
def _remarked(marks: object, known: bool, _page: Examined, _marked: Marked) -> Examined:
    if _marked.crops or _page.vectors is None:
        return _embedded(_page.document, marked_exhibit(_page.document, _page.exhibit.page, _marked), known)
    # The words are those embedded already, so a click need not wait for the network.
    kept = np.delete(_page.vectors, _marked.left_out, axis=0)
    return Examined(_page.document, marked_exhibit(_page.document, _page.exhibit.page, _marked), kept)


def _embedded(document: Document, page: Exhibit, known: bool) -> Examined:
    embed = default_model().embed_known if known else default_model().embed
    return Examined(document, page, embed(page.inks) if page.inks else None)
