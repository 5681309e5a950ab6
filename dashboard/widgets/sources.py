"""Many files at once: uploaded, or named by their folder."""

from collections.abc import Sequence

import streamlit as st

from dashboard.server.visit import is_public
from dashboard.widgets.uploads import upload_documents
from engine.ink.files import typed_path
from engine.ink.read import Source

UPLOAD, FOLDER = ":material/upload: Upload", ":material/folder_open: Folder on this machine"


def choose_sources(label: str, key: str) -> Sequence[Source]:
    """Only the owner may name a folder: a visitor must not reach the server's files."""
    way = UPLOAD
    if not is_public():
        way = st.segmented_control(
            "Source",
            [UPLOAD, FOLDER],
            default=UPLOAD,
            required=True,
            label_visibility="collapsed",
            key=f"{key}-way",
            persist_state="session",
        )
    if way == UPLOAD:
        return upload_documents(label, key)
    typed = st.text_input(
        "Folder or zip", placeholder="~/Scans/letters", key=f"{key}-folder", persist_state="session"
    )
    return [typed_path(path)] if (path := typed.strip().strip("\"'")) else []
