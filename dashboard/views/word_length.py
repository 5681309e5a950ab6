"""Word length: how much writing it takes."""

import streamlit as st

from dashboard.figures.studies import length_chart
from dashboard.widgets import study
from dashboard.widgets.page import chart, heading
from engine.nets.variants import ATTENTION
from engine.studies.findings import where

heading(
    "Word length", "How accuracy grows with a word's letters: Kumar and Sundaram's experiment, run again."
)

with st.card("Accuracy by length (Figure 10)"):
    with st.container(horizontal=True):
        run = study.choose_run("word-length")
        rows = study.choose_data("word-length", run)
        metric = study.choose_metric("word-length")
    printed = where(study.printed_beside("comparison", rows), method=ATTENTION)
    chart(length_chart(rows, printed, metric), "word-length")
    study.provenance(rows)
    if printed:
        st.caption(
            "The paper's text gives no numbers for Figure 10, so the dashed line is its Table V result."
        )
    study.verdicts("word-length", rows)
    study.figures("word-length", run)
