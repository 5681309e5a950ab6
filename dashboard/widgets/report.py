"""Buttons that download a PDF report. It is typeset only on the click."""

from collections.abc import Callable, Sequence

import streamlit as st

from dashboard.widgets.writing import Marked
from engine.ink.read import Document
from engine.scoring.model import Model
from engine.writers.comparison import Comparison
from engine.writers.exhibits import Exhibit, Side, exhibit
from engine.writers.findings import Finding
from engine.writers.gallery import Gallery


def identification_download(gallery: Gallery, shown: Finding, pages: Sequence[Finding] | None) -> None:
    """A report on all the `pages`, headed by the one that is `shown`. They are None until all are read."""

    def typeset() -> bytes:
        from engine.writers.report import identification_report

        assert shown.answer and pages
        return identification_report(gallery, pages, shown.answer, shown)

    _download("identification", typeset, disabled=not pages)


def comparison_download(model: Model, known: Side, questioned: Side, comparison: Comparison) -> None:
    def typeset() -> bytes:
        from engine.writers.report import comparison_report

        return comparison_report(model, known, questioned, comparison)

    _download("comparison", typeset)


def marked_exhibit(document: Document, number: int, page: Marked) -> Exhibit:
    return exhibit(document, number, page.found, page.left_out, cropped=bool(page.crops))


def _download(name: str, typeset: Callable[[], bytes], disabled: bool = False) -> None:
    st.download_button(
        "Download the report",
        typeset,
        f"inktrace-{name}.pdf",
        "application/pdf",
        icon=":material/picture_as_pdf:",
        on_click="ignore",
        disabled=disabled,
        help="A PDF to file: the inputs with their hashes, the evidence, the result, error rates and limits.",
    )
