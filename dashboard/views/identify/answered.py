"""The answer for a page as the user has marked it."""

import streamlit as st

from dashboard.server.trays import Item
from dashboard.widgets.report import marked_exhibit
from dashboard.widgets.writing import Marked
from engine.writers.answer import Identification
from engine.writers.findings import Finding, finding_of
from engine.writers.gallery import Gallery


def case_of(gallery: Gallery, page: Marked) -> object:
    return gallery.name, gallery.revision, page.marks


def answered(gallery: Gallery, question: Item, number: int, page: Marked) -> tuple[Finding, Identification]:
    return _answered((case_of(gallery, page), question.id), gallery, question, number, page)


@st.cache_resource(scope="session", max_entries=12, show_spinner="Reading the hand")
def _answered(
    case: object, _gallery: Gallery, _question: Item, number: int, _page: Marked
) -> tuple[Finding, Identification]:
    result = _gallery.identify_writings([_page.kept])
    return finding_of(_gallery, marked_exhibit(_question.document, number, _page), result), result
