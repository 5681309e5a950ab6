"""Adding a script by drawing or uploading its digits, and keeping or removing it."""

import streamlit as st

from dashboard.server.visit import workspace
from dashboard.text import counted, markdown_text
from dashboard.widgets.canvas import drawing_pad
from dashboard.widgets.page import messages, progress_bar
from dashboard.widgets.pictures import data_url
from engine.data.numerals import DIGITS
from engine.ink.read import Document, decode
from engine.numerals import added
from engine.numerals.atlas import Atlas
from engine.numerals.files import read_digits
from engine.numerals.methods import Script


def on_trial() -> dict[str, added.Addition]:
    """The scripts that this visit has added and not kept."""
    trials: dict[str, added.Addition] = st.session_state.setdefault("atlas-trials", {})
    return trials


def show_added(scripts: list[Script], atlas: Atlas | None) -> None:
    """Where each added script has landed, with buttons to keep or remove it."""
    for index, script in enumerate(scripts):
        name, trial = script.source.id, on_trial().get(script.source.id)
        with st.container(border=True, horizontal=True, vertical_alignment="center"), messages():
            with st.container(gap=None):
                st.markdown(f"**{markdown_text(name)}** {_landing(name, atlas)}")
                facts = f"{counted(script.counts.sum(), 'image')}, {'not kept yet' if trial else 'kept'}."
                st.caption(
                    markdown_text(" ".join([facts, *(trial.notices if trial else added.gaps(script))]))
                )
            if trial and st.button("Keep", key=f"keep-{index}", icon=":material/bookmark:"):
                added.keep(trial, workspace())
                del on_trial()[name]
                st.rerun()
            if st.button("Remove", key=f"remove-{index}", icon=":material/delete:"):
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
    form = f"atlas-form-{st.session_state.setdefault('atlas-forms', 0)}"
    left, right = st.columns([2, 3], gap="medium")
    name = left.text_input("Name of the script", "My script", max_chars=added.MAX_NAME, key=f"{form}-name")
    ways = ["Draw", "Upload files", "Upload a folder"]
    way = left.segmented_control("Its digits", ways, default=ways[0], required=True, key="atlas-way")
    with right:
        documents = _drawings(form) if way == "Draw" else _uploads(form, way)
    if way == "Draw":
        left.caption("Draw each digit once or more. You may skip any: it is left out of the comparison.")
        with left:
            _drawn_so_far(documents)
    else:
        left.caption(
            "Pictures in folders named 0 to 9, or a zip of them; an MNIST idx pair; an .npz of images and "
            "labels; or a CSV or Excel table with a label and the pixels in each row."
        )
    if not left.button("Add to the atlas", type="primary", disabled=not documents, icon=":material/add:"):
        return False
    name = added.check_name(name, scripts)
    with left, progress_bar("Reading the digits") as progress, st.spinner("Placing the script"):
        on_trial()[name] = added.add(name, read_digits(documents, progress), progress)
    st.session_state["atlas-forms"] += 1
    st.session_state.pop(f"{form}-drawn", None)
    return True


def _uploads(form: str, way: str) -> list[Document]:
    files = st.file_uploader(
        way, accept_multiple_files="directory" if "folder" in way else True, key=f"{form}-{way}"
    )
    return [Document(file.name, file.getvalue()) for file in files]


def _drawings(form: str) -> list[Document]:
    drawn: list[Document] = st.session_state.setdefault(f"{form}-drawn", [])
    # Each drawing gets a clean pad, and moves on to the next digit.
    turn = st.session_state.setdefault(f"{form}-turn", 0)
    following = (int(drawn[-1].name[0]) + 1) % len(DIGITS) if drawn else 0
    digit = st.pills(
        "Digit to draw", DIGITS, default=following, required=True, wrap=True, key=f"{form}-digit-{turn}"
    )
    with st.container(width=420):
        png = drawing_pad(f"{form}-pad-{turn}", f"Save this {digit}", f"Draw the script's {digit}", 1.4)
    if png:
        drawn.append(Document(f"{digit}/{turn}.png", png))
        st.session_state[f"{form}-turn"] += 1
        st.rerun()
    return drawn


def _drawn_so_far(drawn: list[Document]) -> None:
    if not drawn:
        return
    in_order = sorted(drawn, key=lambda document: document.name[0])
    with st.container(horizontal=True, gap="xsmall"):
        for document in in_order:
            st.image(data_url(decode(document.data), 140), document.name[0], width=60)
    if st.button("Take back the last", icon=":material/undo:", type="tertiary"):
        drawn.pop()
        st.rerun()
