"""Identify: bring some writing, and see who wrote it and why."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.server.jobs import drop_job
from dashboard.server.trays import Item, tray
from dashboard.server.visit import is_public
from dashboard.text import counted, markdown_text
from dashboard.views.identify.answered import answered, case_of
from dashboard.views.identify.bundle import choose_page, show_all_pages
from dashboard.widgets.answer import reveal, show_evidence, show_ranking, show_verdict
from dashboard.widgets.gallery import demos, heading_with_choice, open_gallery, switch_gallery
from dashboard.widgets.page import empty_state, messages
from dashboard.widgets.paper_model import choose_paper_model, show_paper_answer
from dashboard.widgets.question import SAMPLE, bring_writing, choose_way, show_examples
from dashboard.widgets.report import identification_download
from dashboard.widgets.writing import Marked, marked_page, show_words
from engine.ink.read import Document, page_count
from engine.training.runs import Run
from engine.writers.answer import Identification
from engine.writers.demo import Example, load_demo
from engine.writers.findings import Finding
from engine.writers.gallery import Gallery
from engine.writers.history import record
from engine.writers.pages import Page


def ask(name: str) -> tuple[Item | None, str | None, Run | None]:
    """The writing that was brought last, its writer if it is a sample, and the paper's network if chosen."""
    own, offered = st.columns(2, gap="medium")
    with own:
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
            way, run = choose_way("way"), None
            if not is_public():
                with st.popover("Model", type="tertiary"):
                    run = choose_paper_model()
        brought = bring_writing(way, "asked", "Identify", "Write a word here")
    with offered:
        truths = {example.document.digest: example.truth for example in offer_examples(name)}
    if not brought or not brought[-1].id.startswith(SAMPLE):
        return brought[-1] if brought else None, None, run
    digest = brought[-1].document.digest  # A sample belongs to its demo.
    return brought[-1] if digest in truths else None, truths.get(digest), run


def offer_examples(name: str) -> tuple[Example, ...]:
    if name not in demos():
        writers = counted(len(open_gallery(name).roster), "writer")
        st.caption(f"This gallery has {writers}. Nothing at hand to try?")
        st.button(
            "Try the demo's samples", icon=":material/touch_app:", on_click=switch_gallery, args=[demos()[0]]
        )
        return ()
    with st.spinner("Reading the data set"):
        demo = load_demo(name)
    st.caption(f"**Or click a sample.** {markdown_text(demo.about)}")
    show_examples(demo.examples, "asked")
    return demo.examples


def show_writing(
    document: Document, page: Marked, writers: list[str | None] | None, truth: str | None
) -> None:
    about = f"Really by {truth}" if truth else document.name
    with st.card(
        "The writing",
        icon=":material/ink_pen:",
        caption=markdown_text(about),
        height="content" if page.found.kind == "page" else "stretch",
    ):
        show_words(page, writers)


def answer(
    gallery: Gallery, question: Item, number: int, truth: str | None
) -> tuple[Finding, DeltaGenerator]:
    """What it showed, and room for the report's button, which waits for the other pages."""
    document = question.document
    page = marked_page(document, number, "asked")
    finding, result = answered(gallery, question, number, page)
    show_verdict(result)
    reveal(".verdict", document.digest)
    writing, ranking = st.columns(2)
    with writing:
        show_writing(document, page, finding.word_writers, truth)
    with ranking:
        show_ranking(result)
    with ranking if page.found.kind == "page" else st.container():
        show_evidence(gallery, result)
    with st.container(horizontal=True):
        room = st.container(width="content")
        offer_enrolment(gallery, Page(document, number, page.kept, page.chosen), result)
    in_table = page_count(document) > 1 and not page.changed  # `show_all_pages` records those.
    if not in_table and (case := case_of(gallery, page)) not in question.notes:
        question.notes[case] = record(gallery, result, document, number).id
    return finding, room


def offer_enrolment(gallery: Gallery, page: Page, result: Identification) -> None:
    with st.popover("I know who wrote this", icon=":material/person_add:"), messages():
        key = f"{gallery.name}-{page.document.digest}-{page.number}"
        names = [candidate.writer for candidate in result.ranking]
        name = st.selectbox(
            "Writer",
            names,
            None,
            key=f"known-{key}",
            placeholder="Choose or type a name",
            accept_new_options=True,
        )
        if st.button("Enrol this writing", f"enrol-{key}", disabled=not name) and name:
            gallery.enrol_pages(name, [page])
            st.toast(f"Enrolled for {markdown_text(name)}.", icon=":material/check:")
            tray("asked").clear()
            st.rerun()


name = heading_with_choice(
    "Who wrote this?", "Bring a word, a line or a page, and see whose hand it is, and why."
)
question, truth, run = ask(name)
if question is None or "job" not in question.notes:
    drop_job("pages")  # It was reading a file that has gone.
# After the ways to ask, so that a demo's first enrolment does not hold up the first screen.
gallery = open_gallery(name)
if not (run or len(gallery.roster)):
    empty_state(
        "group", "Nobody is enrolled in this gallery", "Add some known writing first, or try the demo."
    )
    st.page_link("views/writers/page.py", label="Enrol writers", icon=":material/arrow_forward:")
elif question is None:
    empty_state(
        "search", "The answer appears here", "The likeliest writers, and the strokes that point to them."
    )
    with st.container(horizontal=True, horizontal_alignment="center"):
        st.page_link("views/own_hand.py", label="Try your own hand", icon=":material/draw:")
        st.page_link("views/writers/page.py", label="Enrol your own writers", icon=":material/group_add:")
else:
    document = question.document
    number, overview = choose_page(document)
    shown = None
    with messages():
        if run:
            page = marked_page(document, number, "asked")
            show_writing(document, page, None, truth)
            show_paper_answer(run, [page.kept])
        else:
            shown, room = answer(gallery, question, number, truth)
    pages = [shown] if shown and not overview else None
    if overview and not run:
        with overview, messages():
            pages = show_all_pages(gallery, question)
    if shown:
        with room:
            identification_download(gallery, shown, pages)
