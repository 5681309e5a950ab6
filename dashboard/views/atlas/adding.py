"""Adding a script by drawing or uploading its digits, and keeping or removing it."""

import streamlit as st

from dashboard.figures.pictures import data_url
from dashboard.server.jobs import drop_job, find_job, is_running, start_job
from dashboard.server.trays import tray
from dashboard.server.visit import workspace
from dashboard.text import counted, markdown_text
from dashboard.widgets.canvas import drawing_pad
from dashboard.widgets.jobs import follow
from dashboard.widgets.page import messages
from dashboard.widgets.uploads import upload_documents
from engine.data.numerals import DIGITS
from engine.ink.read import Document, decode
from engine.numerals import added
from engine.numerals.atlas import Atlas
from engine.numerals.files import read_digits
from engine.numerals.methods import Script

_DRAWN = "atlas-Draw"


def on_trial() -> dict[str, added.Addition]:
    """The scripts that this visit has added and not kept."""
    trials: dict[str, added.Addition] = st.session_state.setdefault("atlas-trials", {})
    return trials


def show_added(scripts: list[Script], atlas: Atlas | None) -> None:
    """Where each added script has landed, with buttons to keep or remove it."""
    for script in scripts:
        name, trial = script.source.id, on_trial().get(script.source.id)
        with st.container(border=True, horizontal=True, vertical_alignment="center"), messages():
            with st.container(gap=None):
                st.markdown(f"**{markdown_text(name)}** {_landing(name, atlas)}")
                facts = f"{counted(script.counts.sum(), 'image')}, {'not kept yet' if trial else 'kept'}."
                st.caption(
                    markdown_text(" ".join([facts, *(trial.notices if trial else added.gaps(script))]))
                )
            if trial and st.button("Keep", key=f"keep-{name}", icon=":material/bookmark:"):
                added.keep(trial, workspace())
                on_trial().pop(name, None)
                st.rerun()
            if st.button("Remove", key=f"remove-{name}", icon=":material/delete:"):
                added.remove(name, workspace())
                on_trial().pop(name, None)
                st.rerun()


def _landing(name: str, atlas: Atlas | None) -> str:
    if atlas is None or name not in atlas.labels:
        return "is not in this tree."
    leaf = atlas.labels.index(name)
    nearest = [
        f"{markdown_text(atlas.leaves[other].title)} ({atlas.similarity[leaf, other]:.2f})"
        for other in atlas.nearest(leaf)[:3]
    ]
    return f"is nearest to {', then '.join(nearest)}."


def show_form(scripts: list[Script]) -> bool:
    """True once a script has been added."""
    left, right = st.columns([2, 3], gap="medium")
    name = left.text_input(
        "Name of the script",
        "My script",
        max_chars=added.MAX_NAME,
        key=f"atlas-name-{st.session_state.setdefault('atlas-forms', 0)}",
        persist_state="session",
    )
    ways = ["Draw", "Upload files", "Upload a folder"]
    way = left.segmented_control(
        "Its digits", ways, default=ways[0], required=True, key="atlas-way", persist_state="session"
    )
    with right:
        if way == "Draw":
            documents = _drawings()
        else:
            documents = upload_documents(way, f"atlas-{way}", "directory" if "folder" in way else True, None)
    if way == "Draw":
        left.caption("Draw each digit once or more. You may skip any: it is left out of the comparison.")
        with left:
            _drawn_so_far(documents)
    else:
        left.caption(
            "Pictures in folders named 0 to 9, or a zip of them; an MNIST idx pair; an .npz of images and "
            "labels; or a CSV or Excel table with a label and the pixels in each row."
        )
    if left.button(
        "Add to the atlas",
        type="primary",
        disabled=not documents or is_running("atlas"),
        icon=":material/add:",
    ):
        name = added.check_name(name, scripts)
        start_job("atlas", lambda progress: added.add(name, read_digits(documents, progress), progress))
    with left:
        return _take_result(way)


def _take_result(way: str) -> bool:
    job = find_job("atlas")
    if not (job and follow(job, "Placing the script")):
        return False
    drop_job("atlas")
    if trial := job.result():
        on_trial()[trial.script.source.id] = trial
        tray(f"atlas-{way}").clear()
        st.session_state["atlas-forms"] += 1
    return bool(trial)


def _drawings() -> list[Document]:
    drawn = tray(_DRAWN).documents
    following = (int(drawn[-1].name[0]) + 1) % len(DIGITS) if drawn else 0
    digit = st.pills(
        "Digit to draw", DIGITS, default=following, required=True, wrap=True, key=f"atlas-digit-{len(drawn)}"
    )
    with st.container(width=420):
        hint, file = f"Draw the script's {digit}", f"{digit}/{len(drawn)}.png"
        drawing_pad(_DRAWN, f"Save this {digit}", hint, 1.4, series=True, file=file)
    return drawn


def _drawn_so_far(drawn: list[Document]) -> None:
    if not drawn:
        return
    in_order = sorted(drawn, key=lambda document: document.name[0])
    with st.container(horizontal=True, gap="xsmall"):
        for document in in_order:
            st.image(data_url(decode(document.data), 140), document.name[0], width=60)
    last = tray(_DRAWN).items[-1]
    st.button(
        "Take back the last",
        f"undo-{last.id}",
        on_click=tray(_DRAWN).remove,
        args=[[last]],
        icon=":material/undo:",
        type="tertiary",
    )
