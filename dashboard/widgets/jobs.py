"""A job on screen."""

from typing import Any

import streamlit as st

from dashboard.server.jobs import Job

# Most jobs are over by then, and need no bar.
_PATIENCE = 0.4


def follow(job: Job[Any], label: str, stop_help: str | None = None) -> bool:
    """Whether the job has ended. If not, this shows its progress, and draws the page again at its end."""
    if not job.running:
        return True
    job.wait(_PATIENCE)
    _show_progress(job, label, stop_help)
    return False


@st.fragment(run_every=0.5)
def _show_progress(job: Job[Any], label: str, stop_help: str | None) -> None:
    if not job.running:
        st.rerun()
    done, total = job.steps
    words = "Stopping" if job.stopped else f"{label} · {done:,} of {total:,}" if total else label
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.progress(min(done / max(total, 1), 1.0), words)
        st.button("Stop", f"stop-{job.id}", stop_help, job.stop, icon=":material/stop:")
