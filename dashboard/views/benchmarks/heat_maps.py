"""The heat maps of an uploaded word, under the three shipped variants."""

import streamlit as st

from dashboard.figures.pictures import data_url
from dashboard.widgets.page import empty_state
from dashboard.widgets.uploads import upload_documents
from dashboard.widgets.writing import marked_page
from engine.arrays import Array, Ink
from engine.data.synthetic import draw_word
from engine.ink.clean import lift_ink
from engine.studies.plans import method_label


def heat_maps() -> None:
    with st.card("Where the network looks (Figure 9)"):
        st.markdown(
            "The last convolution's mean activation on each fragment, laid back on the word: "
            "yellow is strong and violet is weak. Each map has its own scale."
        )
        if documents := upload_documents("A word, or a page to pick one from", "heat", many=False):
            words = marked_page(documents[0], 1, "heat").found.words
            number = (
                st.slider("Word", 1, len(words), key=f"heat-{documents[0].digest}") if len(words) > 1 else 1
            )
            ink = words[number - 1].ink
        elif st.toggle("Use a synthetic word", key="heat-sample"):
            ink = lift_ink(draw_word(2, "handwriting", 0))
        else:
            empty_state("local_fire_department", "No word yet", "Upload one, or use the synthetic word.")
            return
        with st.grid(3, min_column_width=260):
            for variant, picture in _pictures(ink).items():
                st.image(data_url(picture), method_label(variant), width="stretch")


@st.cache_data(scope="session", max_entries=8, show_spinner="Running the three networks")
def _pictures(ink: Ink) -> dict[str, Array]:
    # Importing torch takes seconds, which only someone who asks for a map should wait.
    from engine.writers.heat_maps import heat_pictures

    return heat_pictures(ink)
