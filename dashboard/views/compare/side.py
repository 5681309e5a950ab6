"""One side of a comparison: its files, each page of which the user can look at and mark."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import streamlit as st

from dashboard.text import counted, markdown_text, shortened
from dashboard.widgets.report import marked_exhibit
from dashboard.widgets.writing import Marked, has_marks, marked_page, show_words
from engine.arrays import Array
from engine.ink.files import list_files
from engine.ink.read import Document
from engine.scoring.model import default_model
from engine.writers.exhibits import Exhibit, Side, examine
from engine.writers.pages import BlankPageError


@dataclass(frozen=True, eq=False)
class Examined:
    document: Document
    exhibit: Exhibit
    vectors: Array | None


def examined(document: Document) -> list[Examined]:
    try:
        pages = examine(document)
    except BlankPageError:  # One blank file must not stop a comparison of many.
        pages = [Exhibit(document.label, document.digest, 1)]
    return [_embedded(document, page) for page in pages]


def uploaded_pages(uploads: Sequence[Document]) -> list[Examined]:
    if not uploads:
        return []
    documents = _opened([(upload.name, upload.digest) for upload in uploads], uploads)
    pages = [
        page
        for document in documents
        for page in _kept(
            (document.name, document.digest, document.sidecar and document.sidecar.digest), document
        )
    ]
    if not any(page.exhibit.inks for page in pages):
        examine(documents)  # Raises, with the cause.
    return pages


def show_side(pages: Sequence[Examined], known: bool) -> Side:
    """Shows one page at a time, and returns all of them as the user has marked them."""
    key = "known" if known else "questioned"
    written = [page for page in pages if page.exhibit.inks]
    shown = written[0]
    if len(written) > 1:
        by_place = {_place(page): page for page in written}
        shown = by_place[
            st.selectbox(
                "Page to look at",
                list(by_place),
                format_func=lambda place: f"{shortened(by_place[place].exhibit.name, 40)}, page {place[1]}",
                key=f"{key}-page",
                persist_state="session",
            )
        ]
    show_words(marked_page(shown.document, shown.exhibit.page, key))

    pages = [_as_marked(page, key) for page in pages]
    vectors = np.concatenate([page.vectors for page in pages if page.vectors is not None])
    st.caption(f"Using {counted(len(vectors), 'word')} from {counted(len(written), 'page')}.")
    if blank := [f"{page.exhibit.name}, page {page.exhibit.page}" for page in pages if not page.exhibit.inks]:
        st.caption(f"Left out, with no handwriting: {markdown_text('; '.join(blank))}.")
    return Side([page.exhibit for page in pages], vectors)


def _as_marked(page: Examined, key: str) -> Examined:
    if not (page.exhibit.inks and has_marks(page.document, page.exhibit.page, key)):
        return page
    marked = marked_page(page.document, page.exhibit.page, key)
    return _remarked(marked.marks, page, marked)


def _place(page: Examined) -> tuple[str, int]:
    return page.exhibit.digest, page.exhibit.page


@st.cache_resource(scope="session", max_entries=200, show_spinner="Reading the writing")
def _kept(key: object, _document: Document) -> list[Examined]:
    return examined(_document)


@st.cache_resource(scope="session", max_entries=2, show_spinner=False)
def _opened(key: object, _uploads: Sequence[Document]) -> list[Document]:
    """Zips unpacked, XML files joined to their pictures, and each file once."""
    return list({(document := file.read()).digest: document for file in list_files(_uploads)}.values())


@st.cache_resource(scope="session", max_entries=200, show_spinner=False)
def _remarked(marks: object, _page: Examined, _marked: Marked) -> Examined:
    if _marked.crops or _marked.put_in or _page.vectors is None:
        return _embedded(_page.document, marked_exhibit(_page.document, _page.exhibit.page, _marked))
    # The words are those embedded already, so a click need not wait for the network.
    kept = np.delete(_page.vectors, _marked.left_out, axis=0)
    return Examined(_page.document, marked_exhibit(_page.document, _page.exhibit.page, _marked), kept)


def _embedded(document: Document, page: Exhibit) -> Examined:
    return Examined(document, page, default_model().embed(page.inks) if page.inks else None)
