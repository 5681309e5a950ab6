"""Taking files in. Unlike Streamlit's own, these widgets keep them across pages, and drop what is erased."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dashboard.server.trays import Item, Tray, tray
from dashboard.text import counted, markdown_text, shortened
from engine.ink.files import list_files
from engine.ink.read import Document
from engine.ink.sidecars import Sidecars, is_xml

FORMATS = "PNG, JPEG, HEIC, TIFF, WebP, BMP, GIF or PDF"

_HELP = f"{FORMATS}. An ALTO or PAGE .xml file of the same name says where a picture's lines are."
_NAMED = 6


def upload_documents(
    label: str, name: str, many: bool | Literal["directory"] = True, help: str | None = _HELP
) -> list[Document]:
    """All that is in the tray `name`."""
    held = tray(name)
    # No filter by extension: the reader goes by content, and names the cause when it refuses.
    files = st.file_uploader(label, accept_multiple_files=many, key=_key(held, "files"), help=help)
    _take(held, files if isinstance(files, list) else [files] if files else [], alone=not many)
    _show_earlier(held)
    return held.documents


def upload_one(name: str) -> None:
    """One piece of writing into the tray `name`, in place of the last. Its ALTO or PAGE file may come too."""
    held = tray(name)
    before, key = held.items, _key(held, "files")
    files = st.file_uploader(FORMATS, accept_multiple_files=True, key=key, label_visibility="collapsed")
    _take(held, files, alone=False)
    if new := [item for item in held.items if item not in before and not _is_xml(item)]:
        held.remove(item for item in held.items if item is not new[0] and not _describes(item, new[0]))
    if len(new) > 1:
        held.tab.tell(f"This page takes one file, so it took {new[0].document.name}. Batch takes many.")
    if not key.startswith(f"{held.key}-"):
        st.rerun()
    _show_earlier(held)


def with_sidecars(items: Sequence[Item]) -> list[Item]:
    """The pictures, each with its XML file. One that is alone stays, so that reading it says what it is."""
    paired = []
    for picture in (item for item in items if not _is_xml(item)):
        if own := [item.document for item in items if _describes(item, picture)]:
            picture = replace(picture, document=list_files([picture.document, *own])[0].read())
        paired.append(picture)
    return paired or list(items)


def _is_xml(item: Item) -> bool:
    return is_xml(item.document.name)


def _describes(sidecar: Item, picture: Item) -> bool:
    names = [picture.document.name, sidecar.document.name]
    return names[1] in Sidecars(names).of(names[0])


def take_photo(label: str, name: str) -> None:
    """Into the tray `name`, in place of what was there."""
    held = tray(name)
    photo = st.camera_input(label, key=_key(held, "camera"), resolution="1080p")
    _take(held, [photo] if photo else [], alone=True)


def _key(held: Tray, kind: str) -> str:
    """A widget that has been off the screen comes back empty, which must not be taken for a removal."""
    if held.shown and (held.shown_by != f"{held.key}-{kind}" or held.shown_by not in st.session_state):
        held.reset_widget()
    held.shown_by = f"{held.key}-{kind}"
    return held.shown_by


def _take(held: Tray, files: Sequence[UploadedFile], alone: bool) -> None:
    if not held.shown_by.startswith(f"{held.key}-"):  # Emptied from another tab while this was drawn.
        return
    before, now = held.shown, frozenset(file.file_id for file in files)
    held.shown = now
    held.remove(item for item in held.items if item.id in before - now)
    for file in files:
        if file.file_id not in before:
            held.add(Item(Document(file.name, file.getvalue()), file.file_id, uploaded=True), alone)


def _show_earlier(held: Tray) -> None:
    """The files that the uploader does not list, because it has been drawn anew since."""
    earlier = [item for item in held.items if item.uploaded and item.id not in held.shown]
    if not earlier:
        return
    named = [(markdown_text(shortened(item.document.name, 32)), [item]) for item in earlier[:_NAMED]]
    if rest := earlier[_NAMED:]:
        named.append((f"and {counted(len(rest), 'other file')}", rest))
    with st.container(horizontal=True, gap="xsmall", key=f"earlier-{held.name}"):
        for label, items in named:
            st.button(
                label,
                key=f"remove-{items[0].id}-{len(items)}",
                on_click=held.remove,
                args=[items],
                icon=":material/close:",
                icon_position="right",
                size="small",
                help="Uploaded earlier, and still in use. Click to remove.",
            )
