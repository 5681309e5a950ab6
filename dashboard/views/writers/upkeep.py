"""Whole galleries: making, exporting, importing and deleting one."""

import io

import streamlit as st

from dashboard.server.trays import tray
from dashboard.text import markdown_text
from dashboard.widgets.gallery import demos, gallery_title, switch_gallery
from dashboard.widgets.page import messages
from dashboard.widgets.uploads import upload_documents
from engine.writers.gallery import Gallery
from engine.writers.transfer import export_gallery, import_gallery


def show_gallery_tools(gallery: Gallery) -> None:
    def exported() -> bytes:
        file = io.BytesIO()
        export_gallery(gallery, file)
        return file.getvalue()

    empty = not len(gallery.roster)
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("New gallery", icon=":material/add:", size="small"):
            _new(gallery)
        if st.button("Import", icon=":material/upload:", size="small"):
            _import(gallery)
        st.download_button(
            "Export", exported, "gallery.inktrace", icon=":material/download:", size="small", disabled=empty
        )
        verb = "Reset" if gallery.name in demos() else "Delete"
        if st.button(
            f"{verb} gallery",
            f"delete-{gallery.name}",
            icon=":material/delete:",
            size="small",
            disabled=not gallery.revision,
        ):
            _delete(gallery, verb)


@st.dialog("New gallery")
def _new(gallery: Gallery) -> None:
    with st.form("new-gallery", border=False), messages():
        name = st.text_input("Name", placeholder="One for each collection or case")
        if st.form_submit_button("Create", type="primary"):
            switch_gallery(Gallery.create(name, gallery.workspace).name)
            st.rerun()


@st.dialog("Import a gallery", on_dismiss=lambda: tray("import").clear())
def _import(gallery: Gallery) -> None:
    files = upload_documents("A gallery that Inktrace exported", "import", many=False, help=None)
    name = st.text_input("Name", placeholder="Leave empty to keep its own")
    with messages():
        if st.button("Import", type="primary", disabled=not files) and files:
            file = io.BytesIO(files[0].data)
            file.name = files[0].name
            # With no progress bar there is no point at which a click or a lost connection could stop it.
            with st.spinner("Importing"):
                imported = import_gallery(file, name or None, gallery.workspace)
                tray("import").clear()
                switch_gallery(imported.name)
            st.rerun()


@st.dialog("Erase this gallery?")
def _delete(gallery: Gallery, verb: str) -> None:
    title = markdown_text(gallery_title(gallery.name))
    st.markdown(f"This erases all that was added to **{title}**, and its history, for good.")
    with messages():
        if st.button(verb, type="primary"):
            gallery.delete()
            switch_gallery(None)
            st.rerun()
