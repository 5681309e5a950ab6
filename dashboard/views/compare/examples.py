"""Synthetic writing for the Compare page to offer."""

from dataclasses import replace
from functools import cache

from dashboard.views.compare.side import Examined, examined
from engine.data.synthetic import draw_page
from engine.ink.read import load

PAIRS = {"One hand": (3, 3), "Two hands": (3, 5)}
"""The known hand and the questioned one."""


@cache
def example(hand: int, known: bool) -> list[Examined]:
    page = draw_page(hand, seed=int(known), lines=3 if known else 2, words_per_line=4)
    return examined(replace(load(page), name=f"synthetic-{'known' if known else 'questioned'}.png"))
