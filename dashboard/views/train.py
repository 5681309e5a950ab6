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
from engine.extras import can_add_training, can_train, install_command, require_training
from engine.nets.variants import ATTENTION, VARIANTS
from engine.studies.plans import method_label
from engine.training.presets import PRESETS
from engine.training.runs import Order, Run, all_runs, start_run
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


def offer_torch() -> None:
    st.markdown("Training needs PyTorch, which takes up to 6 GB. Nothing else in Inktrace does.")
    if not can_add_training():
        st.markdown("To add it, run this in a terminal, and then reload this page:")
        st.code(install_command(), "sh", wrap_lines=True)
    elif st.button("Install PyTorch", type="primary", icon=":material/download:"):
        with st.spinner("Installing. This takes a few minutes, and the terminal shows how far it is."):
            require_training()
        st.rerun()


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
        start_run(Order(source.kind, source.source, variant, preset.name, changed))


def time_left(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def watch(run: Run, was_live: bool) -> None:
    # Each button's key names its run, so that a late click can't fall on the run that is shown next.
    key = run.identity
    if not key or ((state := run.state()) in LIVE) != was_live:
        st.rerun()  # It was deleted elsewhere, or the polling must start or end.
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
        if state in LIVE and st.button(
            "Stop", f"stop-{key}", icon=":material/stop:", disabled=state == "stopping"
        ):
            run.stop()
        resumable = state in ("stopped", "failed") and can_train()
        if resumable and st.button("Resume", f"resume-{key}", icon=":material/resume:"):
            run.start()
            st.rerun()
        if history:
            csv_download(f"run-{run.number}", history)
        if state not in LIVE:
            with st.popover("Delete", icon=":material/delete:", key=f"deleting-{key}"):
                if st.button("Delete this run and its network", f"delete-{key}"):
                    run.delete()
                    st.rerun()


heading(
    "Train", "Teach Kumar and Sundaram's network a fixed set of writers. The default model needs no training."
)

with st.card("New run"), messages():
    if can_train():
        order_form()
    else:
        offer_torch()

if runs := {run_label(run): run for run in all_runs()}:
    with st.card("Runs"):
        chosen = runs[st.selectbox("Run", runs, label_visibility="collapsed")]
        live = chosen.state() in LIVE
        st.fragment(watch, run_every=1.5 if live else None)(chosen, live)
