"""Inktrace's own accuracy and speed, as its evaluation and benchmark commands recorded them."""

import json

import streamlit as st

from dashboard.text import markdown_text
from dashboard.widgets.study import csv_download
from engine.places import ARTIFACTS
from engine.writers.model import default_model


def product_figures() -> None:
    timings = sorted((ARTIFACTS / "benchmarks").glob("*.json"))
    tables = {"accuracy": default_model().scorecard()}
    tables |= {path.stem: json.loads(path.read_text("utf-8")) for path in timings}
    for name, measured in tables.items():
        if not measured:
            st.info("This model has not been measured: run `inktrace evaluate --all --save`.")
            continue
        with st.card(markdown_text(measured["title"])):
            st.markdown(markdown_text(measured["about"]))
            cells = [
                {column: markdown_text("" if cell is None else str(cell)) for column, cell in row.items()}
                for row in measured["rows"]
            ]
            st.table(cells, border="horizontal")
            st.caption(f"`{measured['command']}` · {markdown_text(measured['hardware'])}")
            csv_download(name, measured["rows"])
