"""Train: start, watch, stop and resume runs of the paper's network."""

import streamlit as st

from dashboard.figures.studies import curve_chart
from dashboard.server.visit import workspace
from dashboard.text import markdown_text
from dashboard.widgets.gallery import gallery_title
from dashboard.widgets.page import chart, empty_state, heading, messages
from dashboard.widgets.paper_model import run_label
from dashboard.widgets.study import csv_download, figures_in
from engine.data.catalogue import available, locate
from engine.nets.variants import ATTENTION, VARIANTS
from engine.studies.plans import method_label
from engine.training.presets import PRESETS
from engine.training.runs import Order, Run, all_runs, new_run
from engine.writers.gallery import gallery_names

LIVE = ("running", "stopping")
PRESET_LABELS = {"small": "Small", "reduced": "Reduced", "gpu": "GPU", "paper": "Paper"}
BADGES = {
    "running": ":blue-badge[Running]",
    "stopping": ":gray-badge[Stopping]",
    "stopped": ":gray-badge[Stopped]",
    "failed": ":orange-badge[Failed]",
    "finished": ":green-badge[Finished]",
}


def order_form() -> None:
    sources = {
        f"Gallery · {gallery_title(name)}": Order("gallery", name) for name in gallery_names(workspace())
    }
    sources |= {f"Data set · {name}": Order("data", str(locate(name))) for name in available()}
    if not sources:
        empty_state("group", "Nothing to train on", "Enrol some writers first, or run `inktrace data`.")
        return
    with st.grid(4, min_column_width=190):
        source = sources[st.selectbox("Learn from", sources)]
        variant = st.selectbox("Variant", VARIANTS, list(VARIANTS).index(ATTENTION), format_func=method_label)
        preset = PRESETS[st.selectbox("Preset", reversed(PRESETS), format_func=PRESET_LABELS.__getitem__)]
        epochs = st.number_input("Epochs", 1, 1000, preset.two_stream.epochs)
    st.caption(f"{preset.summary}. The run goes on if you close this tab.")
    if st.button("Start training", type="primary", icon=":material/play_arrow:"):
        changed = None if epochs == preset.two_stream.epochs else epochs
        new_run(Order(source.kind, source.source, variant, preset.name, changed)).start()


def time_left(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def watch(run: Run, was_live: bool) -> None:
    state = run.state()
    if (state in LIVE) != was_live:
        st.rerun()  # To start or end the polling.
    history, epochs = figures_in(run.history), run.order.settings().two_stream.epochs
    latest = f" · validation top-1 {history[-1]['accuracy']:.1%}" if history else ""
    st.markdown(f"{BADGES[state]} {len(history)} of {epochs} epochs{latest}")
    if state in LIVE:
        pace = run.pace()
        st.progress(
            pace[0] if pace else 0, f"About {time_left(pace[1])} left" if pace else "Preparing the words"
        )
    elif state == "failed":
        st.error(markdown_text(run.failure()), icon=":material/error:")
    elif state == "finished":
        st.markdown("Choose it under **Model** on the Identify page.")
    if history:
        accuracy, loss = st.columns(2)
        with accuracy:
            curves = {"accuracy": "Validation top-1", "top5": "Validation top-5"}
            chart(curve_chart(history, curves, epochs, ".0%"), "accuracy")
        with loss:
            chart(curve_chart(history, {"loss": "Training loss"}, epochs, ".2f"), "loss")

    with st.container(horizontal=True), messages():
        if state in LIVE and st.button("Stop", icon=":material/stop:", disabled=state == "stopping"):
            run.stop()
        if state in ("stopped", "failed") and st.button("Resume", icon=":material/resume:"):
            run.start()
            st.rerun()
        if history:
            csv_download(f"run-{run.number}", history)
        if state not in LIVE:
            with st.popover("Delete", icon=":material/delete:"):
                if st.button("Delete this run and its network"):
                    run.delete()
                    st.rerun()


heading(
    "Train", "Teach Kumar and Sundaram's network a fixed set of writers. The default model needs no training."
)

with st.card("New run"), messages():
    order_form()

if runs := {run_label(run): run for run in all_runs()}:
    with st.card("Runs"):
        chosen = runs[st.selectbox("Run", runs, label_visibility="collapsed")]
        live = chosen.state() in LIVE
        st.fragment(watch, run_every=1.5 if live else None)(chosen, live)
