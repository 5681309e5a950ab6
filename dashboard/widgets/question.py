"""The ways to bring one piece of writing: a file, the camera, the pad, or a demo's sample."""

from collections.abc import Sequence

import streamlit as st

from dashboard.figures.pictures import data_url
from dashboard.server.trays import Item, tray
from dashboard.widgets.canvas import drawing_pad
from dashboard.widgets.uploads import FORMATS, take_photo, upload_one, with_sidecars
from engine.errors import InktraceError
from engine.ink.read import decode
from engine.writers.demo import Example

SAMPLE = "sample-"
"""Begins the id of an item that is one of a demo's samples."""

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
        persist_state="session",
    )


def bring_writing(way: str, name: str, action: str, hint: str, series: bool = False) -> Sequence[Item]:
    """What the tray `name` holds, whichever way it came. The other arguments are the pad's."""
    if way == "Draw":
        drawing_pad(name, action, hint, series=series)
    elif way == "Photo":
        take_photo("Fill the frame with the writing", name)
    else:
        upload_one(name)
        st.container(key="formats").caption(f"{FORMATS}: a scan or a photo, as it is.")
    return with_sidecars(tray(name).items)


def show_examples(examples: Sequence[Example], name: str) -> None:
    """A picture button for each, which puts it in the tray `name`."""
    with st.grid(4, min_column_width=76, gap="xsmall", key="examples"):
        for example in examples:
            st.button(
                _label(example.document.digest, example),
                key=f"example-{example.document.digest}",
                width="stretch",
                on_click=tray(name).add,
                args=[Item(example.document, f"{SAMPLE}{example.document.digest}"), True],
            )


@st.cache_resource(max_entries=64, show_spinner=False)
def _label(digest: str, _example: Example) -> str:
    try:
        return f"![]({data_url(decode(_example.document.data), 260)}) {_example.label}"
    except InktraceError:
        return _example.label
