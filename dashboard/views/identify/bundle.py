"""A file of several pages: turning to one, and a table with each page's own answer."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.figures.ranking import NOBODY
from dashboard.server.jobs import drop_job, find_job, start_job
from dashboard.server.trays import Item
from dashboard.text import counted, markdown_text, percent
from dashboard.views.identify.answered import answered
from dashboard.widgets.answer import VERDICTS
from dashboard.widgets.jobs import follow
from dashboard.widgets.writing import has_marks, marked_page
from engine.errors import InktraceError
from engine.ink.read import Document, page_count
from engine.parallel import in_parallel
from engine.progress import Progress
from engine.writers.findings import Finding, answer_page
from engine.writers.gallery import Gallery
from engine.writers.history import record


def choose_page(document: Document) -> tuple[int, DeltaGenerator | None]:
    """The page to show, and room for the table, which is filled last so that the first page need not wait."""
    count = page_count(document)
    if count == 1:
        return 1, None
    with st.card(f"{counted(count, 'page')}, each answered on its own", icon=":material/auto_stories:"):
        room = st.container(key="pages")
        number = st.pagination(count, key=f"page-{document.digest}", width="stretch", persist_state="session")
        st.caption(f"Below: page {number}", text_alignment="center")
    return number, room


def show_all_pages(gallery: Gallery, question: Item) -> list[Finding] | None:
    """Each page's answer, as the user has marked it. Returns them once every page has been read."""
    document, count = question.document, page_count(question.document)
    case = ("pages", gallery.name, gallery.revision, document.sidecar and document.sidecar.digest)
    whole: list[Finding] = question.notes.setdefault(case, [])
    job = question.notes.get("job")
    if job is None or question.notes["job-case"] != case or job is not find_job("pages"):
        drop_job("pages")
        start_job("pages", partial(_read_on, gallery, document, whole), {document.digest})
        job = question.notes["job"] = find_job("pages")
        question.notes["job-case"] = case
    if job and follow(job, "Reading pages"):
        job.result()
        if len(whole) < count and st.button("Read the other pages", icon=":material/play_arrow:"):
            drop_job("pages")
            st.rerun()
    findings = [_as_marked(gallery, question, finding) for finding in whole.copy()]
    if findings:
        rows = list(map(_cells, findings))
        st.table(rows, hide_index=True, border="horizontal", height=230 if len(rows) > 5 else "content")
    return findings if len(findings) == count else None


def _read_on(gallery: Gallery, document: Document, findings: list[Finding], progress: Progress) -> None:
    """From the first page that `findings` lacks."""
    count = page_count(document)
    numbers = range(len(findings) + 1, count + 1)
    pages = in_parallel(partial(answer_page, gallery, document), numbers)
    for number, (finding, result) in zip(numbers, pages, strict=True):
        progress(number, count)
        if len(findings) >= number:  # A job that had been stopped got there after all.
            continue
        findings.append(finding)
        if result:
            record(gallery, result, document, number)


def _as_marked(gallery: Gallery, question: Item, whole: Finding) -> Finding:
    number = whole.exhibit.page
    if not has_marks(question.document, number, "asked"):
        return whole
    try:
        return answered(gallery, question, number, marked_page(question.document, number, "asked"))[0]
    except InktraceError:  # Its own page says why.
        return whole


def _cells(finding: Finding) -> dict[str, str]:
    page, answer = finding.exhibit, finding.answer
    cells = {"Page": f"{page.page}{', as marked' * bool(page.left_out or page.cropped)}"}
    if answer is None:
        verdict = "Not read" if page.problem else "No handwriting"
        return cells | {"Verdict": verdict, "Likeliest writer": "", "Probability": ""}
    first = answer.likeliest
    writer, probability = (first.writer, first.probability) if first else (NOBODY, answer.stranger)
    others = dict.fromkeys(hand.writer for hand in finding.hands if hand.writer not in (None, writer))
    return cells | {
        "Verdict": VERDICTS[answer.verdict],
        "Likeliest writer": markdown_text(writer + "".join(f"; also {other}" for other in others)),
        "Probability": markdown_text(percent(probability)),
    }
