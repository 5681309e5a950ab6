"""Buttons that download a PDF report. It is typeset only on the click."""

from collections.abc import Callable, Sequence

import streamlit as st

from dashboard.widgets.writing import Marked
from engine.ink.read import Document
from engine.scoring.model import Model
from engine.writers.answer import Answer
from engine.writers.comparison import Comparison
from engine.writers.exhibits import Exhibit, exhibit
from engine.writers.gallery import Gallery


def identification_download(
    gallery: Gallery, answer: Answer, pages: Sequence[tuple[Document, int, Marked]]
) -> None:
    def typeset() -> bytes:
        from engine.writers.report import identification_report

        return identification_report(gallery, [marked_exhibit(*page) for page in pages], answer)

    _download("identification", typeset)


def comparison_download(
    model: Model, known: Sequence[Exhibit], questioned: Sequence[Exhibit], comparison: Comparison
) -> None:
    def typeset() -> bytes:
        from engine.writers.report import comparison_report

        return comparison_report(model, known, questioned, comparison)

    _download("comparison", typeset)


def marked_exhibit(document: Document, number: int, page: Marked) -> Exhibit:
    return exhibit(document, number, page.found, page.left_out, cropped=bool(page.crops))


def _download(name: str, typeset: Callable[[], bytes]) -> None:
    st.download_button(
        "Download the report",
        typeset,
        f"inktrace-{name}.pdf",
        "application/pdf",
        icon=":material/picture_as_pdf:",
        on_click="ignore",
        help="A PDF to file: the inputs with their hashes, the evidence, the result, error rates and limits.",
    )
