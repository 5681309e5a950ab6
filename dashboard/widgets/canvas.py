"""A pad to write on, with a finger, a pen or the mouse."""

import base64

import streamlit as st

from dashboard.server.trays import Item, tray
from dashboard.widgets.component import component
from engine.ink.read import Document


def drawing_pad(
    name: str, action: str, hint: str, aspect: float = 2.6, series: bool = False, file: str = "drawing.png"
) -> None:
    """The button `action` puts a PNG, dark on white, in the tray `name`. `aspect` is width over height.

    In a `series` each drawing joins the earlier ones, and the pad is clean again at once, so that the next
    need not wait for the server. Otherwise it replaces them, and stays on the pad.
    """
    held = tray(name)
    key = f"{held.key}-pad"

    def take() -> None:
        if png := st.session_state[key].get("png"):
            held.shown = frozenset()
            held.add(Item(Document(file, base64.b64decode(png))), alone=not series)

    data = {"action": action, "hint": hint, "aspect": aspect, "series": series}
    component("pad")(key=key, data=data, on_png_change=take)
