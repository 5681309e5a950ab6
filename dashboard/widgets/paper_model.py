"""The paper's network on the Identify page: choosing one, and its answer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from dashboard.figures.fragments import OUTLINED, fragment_chart
from dashboard.figures.pictures import data_url
from dashboard.server.visit import is_public
from dashboard.text import counted, markdown_text, percent
from dashboard.widgets.page import chart
from engine.arrays import Ink
from engine.ink.clean import on_paper
from engine.ink.writing import Writing
from engine.studies.plans import method_label
from engine.training.runs import Run, all_runs, numbered

if TYPE_CHECKING:
    from engine.writers.fragment_model import Vote

# A word takes this network about a twentieth of a second.
MOST_WORDS = 40
SHOWN_FRAGMENTS = 8


def run_label(run: Run) -> str:
    order = run.order
    source = order.source if order.kind == "gallery" else order.source.replace("\\", "/").rpartition("/")[2]
    return f"Run {run.number}: {method_label(order.variant)} on {source}"


def choose_paper_model() -> Run | None:
    """A finished run of the paper's network, or None for the default model."""
    if is_public():
        return None
    runs = {run.number: run for run in all_runs() if run.weights.exists()}
    number = st.selectbox(
        "Model",
        [0, *runs],
        format_func=lambda number: f"Paper's network. {run_label(runs[number])}" if number else "Default",
        help="The paper's network is listed here once you have trained it, on the Train page.",
        key="paper-model",
    )
    return runs.get(number)


def show_paper_answer(run: Run, writings: Sequence[Writing]) -> None:
    """The network's ranking for the writings, taken as one hand, and the fragments behind it."""
    inks = [word.ink for writing in writings for word in writing.words]
    taken = inks[:: -(-len(inks) // MOST_WORDS)]
    vote = _vote(run.number, run.weights.stat().st_mtime_ns, taken)
    ranking = vote.ranking()[:5]

    with st.card("The paper's network", icon=":material/hub:"):
        st.subheader(f"Closest: {markdown_text(ranking[0][0])}", anchor=False)
        for writer, score in ranking:
            st.progress(score, f"{markdown_text(writer)} · {percent(score)}")
        sampled = f" It read {len(taken)} of the {len(inks)} words." if len(taken) < len(inks) else ""
        st.caption(
            "Scores are means over fragments, not calibrated probabilities. This network always names one "
            f"of its {len(vote.writers):,} writers, and expects the resolution it was trained on.{sampled}"
        )

    with st.card("SIFT fragments", icon=":material/center_focus_weak:"):
        writer = st.selectbox("Each fragment's score for", [writer for writer, _ in ranking])
        word = vote.words[st.slider("Word", 1, len(taken)) - 1 if len(taken) > 1 else 0]
        scores = word.probabilities[:, vote.writers.index(writer)]
        chart(fragment_chart(word.fragments, scores), "fragments")
        if word.fragments.keypoints:
            st.caption(
                f"{counted(len(scores), 'fragment')}. The best {OUTLINED} are outlined, and these lead:"
            )
        else:
            st.warning("SIFT found no keypoint in this word, so its middle is the only fragment.")
        with st.container(horizontal=True):
            for index in np.argsort(-scores)[:SHOWN_FRAGMENTS]:
                st.image(data_url(on_paper(word.pictures[index])), percent(scores[index]), width=64)


@st.cache_resource(scope="session", max_entries=4, show_spinner="Scoring the fragments")
def _vote(number: int, trained: int, inks: list[Ink]) -> Vote:
    # SciPy is slow to import, and the default model's users should not wait for it.
    from engine.writers.fragment_model import FragmentModel

    return FragmentModel(numbered(number).weights).vote(inks)
