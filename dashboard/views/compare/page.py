"""Compare: known against questioned writing, weighed as a likelihood ratio."""

import streamlit as st

from dashboard.figures.comparison import scale_figure, scores_figure
from dashboard.server.visit import workspace
from dashboard.text import markdown_text
from dashboard.views.compare.examples import PAIRS, example
from dashboard.views.compare.side import show_side, uploaded_pages
from dashboard.widgets.answer import reveal
from dashboard.widgets.gallery import gallery_title, open_gallery
from dashboard.widgets.page import chart, empty_state, heading, messages
from dashboard.widgets.pictures import show_strip
from dashboard.widgets.report import comparison_download
from dashboard.widgets.uploads import upload_documents
from engine.ink.clean import on_paper
from engine.ink.read import Document
from engine.scoring.model import default_model
from engine.writers.comparison import Comparison, compare_vectors, meaning, ratio
from engine.writers.exhibits import Side, word_pairs
from engine.writers.gallery import Gallery, gallery_names
from engine.writers.rates import comparison_rates


def offer_examples() -> tuple[int, int] | None:
    chosen = st.pills(
        "Nothing at hand? Try synthetic hands", list(PAIRS), key="compare-example", persist_state="session"
    )
    return PAIRS[chosen] if chosen else None


def choose_population() -> Gallery | None:
    about = (
        "Whoever else could have written it. A gallery of hands of the same kind makes a fairer yardstick."
    )
    name = st.selectbox(
        "Reference population",
        gallery_names(workspace()),
        None,
        format_func=gallery_title,
        placeholder="Inktrace's own",
        help=about,
        key="compare-population",
        persist_state="session",
        width=320,
    )
    return open_gallery(name) if name else None


def read_side(documents: list[Document], known: bool, hands: tuple[int, int] | None) -> Side | None:
    with messages():
        pages = example(hands[not known], known) if hands else uploaded_pages(documents)
        return show_side(pages, known) if pages else None
    return None


def show_result(comparison: Comparison) -> None:
    with st.card("Result", icon=":material/balance:", key="result"):
        said, scale = st.columns(2, gap="medium", vertical_alignment="center")
        with said:
            st.subheader(markdown_text(comparison.statement), anchor=False)
            st.markdown(meaning(comparison))
        if comparison.same_writing:
            return
        with scale:
            favoured = "one writer" if comparison.log10_lr >= 0 else "two writers"
            st.metric(f"Likelihood ratio, for {favoured}", f"{ratio(comparison):,.8g} ×")
            chart(scale_figure(comparison), "scale")
            st.caption(f"log10 likelihood ratio: {comparison.log10_lr:+.1f}")
        for caveat in comparison.caveats:
            st.warning(markdown_text(caveat), icon=":material/info:")


def show_rates(comparison: Comparison) -> None:
    about = "Among reference pairs with about as much writing as this case."
    with st.card("How often it errs", icon=":material/query_stats:", caption=about):
        chart(scores_figure(comparison), "scores")
        rates = st.grid(2, min_column_width=200)
        for name, rate in comparison_rates(comparison).items():
            rates.markdown(f"{name}  \n**{rate}**")
        st.caption(f"Measured at this strength of evidence. {markdown_text(comparison.population)}")


def show_words_alike(known: Side, questioned: Side) -> None:
    about = "The fullest questioned words, each beside the known word most like it."
    with st.card("Word by word", icon=":material/compare:", caption=about):
        titles = st.grid(2, min_column_width=100)
        titles.caption("Known")
        titles.caption("Questioned")
        for first, second in word_pairs(known, questioned):
            row = st.grid(2, min_column_width=100, vertical_alignment="center")
            with row.container():
                show_strip([on_paper(first)], "A known word")
            with row.container():
                show_strip([on_paper(second)], "A questioned word")


heading("One writer or two?", "Weigh questioned writing against known writing. It needs no gallery.")
examples, result = st.container(), st.container()
left, right = st.columns(2)
left = left.card("Known", icon=":material/verified:")
right = right.card("Questioned", icon=":material/help:")
with left:
    certain = upload_documents("Words, lines or pages whose writer is certain", "known")
with right:
    doubted = upload_documents("The writing whose writer is in doubt", "questioned")
with examples:
    # They go as soon as the user brings a file, which must never be weighed against an example.
    hands = None if certain or doubted else offer_examples()
with left:
    known = read_side(certain, True, hands)
with right:
    questioned = read_side(doubted, False, hands)

if known and questioned:
    comparison = None
    with result:
        verdict, tools = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
        with verdict, messages():
            with tools:
                population = choose_population()
            comparison = compare_vectors(default_model(), known.vectors, questioned.vectors, population)
            show_result(comparison)
            with tools:
                comparison_download(default_model(), known, questioned, comparison)
            reveal(".st-key-result", [page.digest for page in (*known.exhibits, *questioned.exhibits)])
    left, right = st.columns(2)
    if comparison and not comparison.same_writing:
        with left:
            show_rates(comparison)
    with right:
        show_words_alike(known, questioned)
else:
    empty_state(
        "balance",
        "Add writing to both sides",
        "You get the weight of the evidence, its error rates and a report. It is not validated for court.",
    )
