"""The ways to bring one piece of writing: a file, the camera, the pad, or a demo's sample."""

from collections.abc import Sequence

import streamlit as st

from dashboard.widgets.canvas import drawing_pad
from dashboard.widgets.pictures import data_url
from dashboard.widgets.writing import FORMATS
from engine.errors import InktraceError
from engine.ink.read import Document, decode
from engine.writers.demo import Example

WAYS = {"Upload": ":material/upload:", "Photo": ":material/photo_camera:", "Draw": ":material/draw:"}


def choose_way(key: str, default: str = "Upload") -> str:
    return st.segmented_control(
        "Source",
        list(WAYS),
        default=default,
        required=True,
        format_func=lambda way: f"{WAYS[way]} {way}",
        label_visibility="collapsed",
        key=key,
    )


def bring_writing(way: str, key: str, action: str, hint: str) -> Document | None:
    """What the widget for this way holds now. `action` and `hint` are the pad's."""
    if way == "Draw":
        png = drawing_pad(f"{key}-pad", action, hint)
        return Document("drawing.png", png) if png else None
    if way == "Photo":
        file = st.camera_input("Fill the frame with the writing", key=f"{key}-camera", resolution="1080p")
    else:
        file = st.file_uploader(FORMATS, key=f"{key}-file", label_visibility="collapsed")
        st.container(key="formats").caption(f"{FORMATS}: a scan or a photo, as it is.")
    return Document(file.name, file.getvalue()) if file else None


def show_examples(examples: Sequence[Example]) -> Example | None:
    """A picture button for each. Returns the one that was just clicked."""
    with st.grid(4, min_column_width=76, gap="xsmall", key="examples"):
        clicked = [
            st.button(_label(example.document.digest, example), key=f"example-{index}", width="stretch")
            for index, example in enumerate(examples)
        ]
    return examples[clicked.index(True)] if any(clicked) else None


@st.cache_resource(max_entries=64, show_spinner=False)
def _label(digest: str, _example: Example) -> str:
    try:
        return f"![]({data_url(decode(_example.document.data), 260)}) {_example.label}"
    except InktraceError:
        return _example.label
