"""Inktrace's own accuracy and speed, as its evaluation and benchmark commands recorded them."""

import json

import streamlit as st

from dashboard.parts.study import csv_download
from dashboard.parts.text import markdown_text
from engine.places import ARTIFACTS


def product_figures() -> None:
    for path in sorted((ARTIFACTS / "benchmarks").glob("*.json")):
        measured = json.loads(path.read_text("utf-8"))
        with st.card(markdown_text(measured["title"])):
            st.markdown(markdown_text(measured["about"]))
            cells = [
                {column: markdown_text("" if cell is None else str(cell)) for column, cell in row.items()}
                for row in measured["rows"]
            ]
            st.table(cells, border="horizontal")
            st.caption(f"`{measured['command']}` · {markdown_text(measured['hardware'])}")
            csv_download(path.stem, measured["rows"])
