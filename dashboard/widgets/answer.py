"""An identification on screen: the verdict, the ranking and the evidence."""

from html import escape

import streamlit as st

from dashboard.figures.ranking import NOBODY, ranking_figure
from dashboard.text import markdown_text, percent, shortened
from dashboard.widgets.page import chart
from dashboard.widgets.pictures import show_strip
from engine.writers.answer import Answer, Identification
from engine.writers.evidence import AGAINST, FOR
from engine.writers.findings import evidence_for
from engine.writers.gallery import Gallery, KnownWords

VERDICTS = {"match": "Match", "inconclusive": "Inconclusive", "none": "None of these"}
_SIGNS = {"match": "✓", "inconclusive": "?", "none": "✕"}


def show_verdict(answer: Answer) -> None:
    """A banner that gives a name only to a match. Its figure is the chart's longest bar."""
    first = answer.likeliest
    chance, of = (first.probability, shortened(first.writer)) if first else (answer.stranger, NOBODY.lower())
    headline, of = {
        "match": (answer.ranking[0].writer, "probability"),
        "inconclusive": ("Not enough to tell", f"for {of}"),
        "none": ("Nobody in this gallery", f"for {of}"),
    }[answer.verdict]
    st.html(
        f'<div class="verdict {answer.verdict}" role="status">'
        f'<div class="sign" aria-hidden="true">{_SIGNS[answer.verdict]}</div>'
        f'<div class="says"><small>{VERDICTS[answer.verdict]}</small><h2>{escape(headline)}</h2></div>'
        f'<div class="chance"><b>{escape(percent(chance))}</b><small>{escape(of)}</small></div>'
        f"<p>{escape(answer.reason)}</p></div>"
    )


def reveal(selector: str, case: object) -> None:
    """Scroll to a result once for each new case: on a phone it lies off the screen."""
    scroll = f'document.querySelector("{selector}")?.scrollIntoView({{block: "nearest", behavior: "smooth"}})'
    st.html(
        f'<i class="reveal" id="case{hash(repr(case))}"></i><script>setTimeout(() => {scroll}, 50)</script>',
        unsafe_allow_javascript=True,
    )


def show_ranking(answer: Answer, key: str = "ranking") -> None:
    meaning = f"Calibrated probabilities. “{NOBODY}” is a writer who is not enrolled in this gallery."
    with st.card("Candidates", icon=":material/leaderboard:", help=meaning):
        chart(ranking_figure(answer), key)


def show_evidence(gallery: Gallery, result: Identification) -> None:
    """Each fragment's support for a candidate, beside that writer's closest enrolled words."""
    names = [candidate.writer for candidate in result.ranking[:5]]
    with st.card("Evidence", icon=":material/fingerprint:", key="evidence"):
        writer = st.pills(
            "Evidence for",
            names,
            default=names[0],
            required=True,
            size="small",
            format_func=lambda name: markdown_text(shortened(name)),
            label_visibility="collapsed",
        )
        known = _known_words(gallery.name, gallery.revision, writer, gallery)
        inks = [word.ink for writing in result.writings for word in writing.words]
        evidence = evidence_for(gallery, writer, known, inks, result.vectors)
        sides = st.grid(2, min_column_width=320, gap="medium")
        with sides.container(gap="xsmall"):
            st.caption("This writing, fragment by fragment")
            show_strip(
                evidence.questioned,
                "Support for the writer, drawn over the word",
                56 if len(inks) > 1 else 112,
            )
            st.html(
                f'<div class="key"><i style="background:rgb{FOR}"></i>Like this writer'
                f'<i style="background:rgb{AGAINST}"></i>Unlike this writer</div>'
            )
        with sides.container(gap="xsmall"):
            st.caption(f"Closest enrolled words of {markdown_text(writer)}")
            show_strip(evidence.known, "An enrolled word")


@st.cache_resource(scope="session", max_entries=3, show_spinner=False)
def _known_words(name: str, revision: int, writer: str, _gallery: Gallery) -> KnownWords:
    return _gallery.words(writer)
