"""The dashboard. A server imports this file once for `app`; Streamlit then runs it for every screen."""

from functools import partial

import streamlit as st
from starlette.middleware import Middleware

from dashboard.server.gate import Gate
from dashboard.server.lifetime import lifetime
from dashboard.server.quota import Quota
from dashboard.server.visit import is_public
from dashboard.warming import after_first_screen, prepare, warm_browser
from dashboard.widgets.frame import framed
from dashboard.widgets.page import ASSETS, messages

# Section, file or folder in views/, title, Material icon. Its name is the page's address.
PAGES = (
    ("", "identify", "Identify", "search"),
    ("", "own_hand", "Try your own hand", "draw"),
    ("", "writers", "Writers", "group"),
    ("Casework", "compare", "Compare", "balance"),
    ("Casework", "batch", "Batch", "stacks"),
    ("Casework", "group", "Group", "bubble_chart"),
    ("Casework", "history", "History", "history"),
    ("Scripts", "atlas", "Atlas", "account_tree"),
    ("Research", "benchmarks", "Benchmarks", "speed"),
    ("Research", "ablation", "Ablation", "science"),
    ("Research", "word_length", "Word length", "straighten"),
    ("Research", "train", "Train", "model_training"),
)
OWNER_ONLY = {"train"}
VIEWS = ASSETS.parent / "views"


def show() -> None:
    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide", initial_sidebar_state=232)
    st.logo(ASSETS / "logo.svg", size="large", icon_image=ASSETS / "icon.svg")
    st.html(ASSETS / "style.css")
    sections: dict[str, list[st.Page]] = {}
    for section, name, title, icon in PAGES:
        if not (is_public() and name in OWNER_ONLY):
            script = f"{name}/page.py" if (VIEWS / name).is_dir() else f"{name}.py"
            page = st.Page(VIEWS / script, title=title, icon=f":material/{icon}:", url_path=name)
            sections.setdefault(section, []).append(page)
    page = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{page.title} · Inktrace")
    with messages(), framed(page.title):
        page.run()
    warm_browser()
    if not is_public():
        after_first_screen()


if __name__ == "__main__":
    show()
else:
    app = st.App(
        __file__, middleware=[Middleware(Gate), Middleware(Quota)], lifespan=partial(lifetime, prepare)
    )
