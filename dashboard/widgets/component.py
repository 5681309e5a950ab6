"""The dashboard's own widgets, each a script in assets/."""

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from dashboard.widgets.page import ASSETS


def component(name: str) -> ComponentRenderer:
    html, js = ((ASSETS / f"{name}.{kind}").read_text("utf-8") for kind in ("html", "js"))
    # Not for the others: their own class names would meet its rules.
    css = (ASSETS / "components.css").read_text("utf-8") if name in ("pad", "words") else None
    return st.components.v2.component(f"inktrace_{name}", html=html or None, css=css, js=js)
