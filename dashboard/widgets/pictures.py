"""Words on screen."""

from collections.abc import Iterable

import streamlit as st

from dashboard.figures.pictures import data_url
from engine.arrays import Array


def show_strip(pictures: Iterable[Array], description: str, height: int = 56) -> None:
    """Words side by side at one height, wrapping like text."""
    tags = (f'<img src="{data_url(picture, 600)}" alt="{description}">' for picture in pictures)
    st.html(f'<div class="strip" style="--height:{height}px">{"".join(tags)}</div>')
