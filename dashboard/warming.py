"""Work done ahead of the pages, while the user is still looking at the first screen."""

import gc
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import streamlit as st

from dashboard.server.visit import is_public
from engine.errors import InktraceError
from engine.store import Workspace


def prepare() -> None:
    """As the server starts. A public one has no time to itself later; the owner's may need the demo."""
    if is_public():
        for step in (_answering, _comparing, _settle):
            step()
    else:
        _in_background(_first_gallery)


@cache
def after_first_screen() -> None:
    """Once: what the first answer and the other pages would otherwise wait for."""
    _in_background(_answering, _demo, _comparing, _atlas, _settle)


def warm_browser() -> None:
    """Once a visit: an unseen chart and table make it load their code, which takes half a second each."""
    if not st.session_state.get("warm"):
        st.session_state["warm"] = True
        with st.container(key="warming"):
            st.plotly_chart({"data": [{"type": "bar"}]})
            st.dataframe({"": [0]})


def _in_background(*steps: Callable[[], None]) -> None:
    def run() -> None:
        for step in steps:
            with suppress(InktraceError):  # The page will meet it again, and show it.
                step()

    threading.Thread(target=run, daemon=True).start()


def _settle() -> None:
    """Streamlit collects garbage after every run. Going through the libraries' objects would add 0.1 s."""
    gc.collect()
    gc.freeze()


def _first_gallery() -> None:
    from dashboard.widgets.gallery import demos, offered_galleries
    from engine.writers.demo import load_demo

    if (name := offered_galleries(Workspace(), own=False)[1]) == demos()[0]:
        load_demo(name)
        _demo()


def _demo() -> None:
    from engine.writers.demo import demo_names, fill_demo
    from engine.writers.gallery import Gallery

    fill_demo(Gallery(demo_names()[0]))


def _answering() -> None:
    from dashboard.figures.ranking import ranking_figure
    from engine.data.synthetic import draw_word
    from engine.ink.clean import lift_ink
    from engine.scoring.model import default_model
    from engine.writers.answer import Answer, Candidate

    model, word = default_model(), lift_ink(draw_word(0, "ready", 0))
    for inks in ([word], [word, word]):  # Alone, and one to a core, are separate sessions of the runtime.
        model.embed(inks, quick=True)
        model.embed(inks)
    ranking_figure(Answer("match", (Candidate("", 1),), 0, ""))


def _comparing() -> None:
    from dashboard.views.compare.examples import PAIRS, example

    for known, questioned in PAIRS.values():
        example(known, True)
        example(questioned, False)


def _atlas() -> None:
    from dashboard.views.atlas.controls import USUAL_PAIRS
    from engine.numerals.records import explore_in
    from engine.numerals.settings import Settings

    explore_in(Workspace(), Settings(pairs=USUAL_PAIRS))  # The exact matrix, and the Sampling view's.
