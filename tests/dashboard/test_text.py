import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dashboard.text import markdown_text, percent, plotly_text

NAMES = st.text("ab1 *_`[]()<>#:$~-+=!&;%{}\\/|'李", min_size=1).map(str.strip)


@given(NAMES)
def test_markdown_shows_a_name_as_it_was_typed(name):
    shown = MarkdownIt().renderInline(markdown_text(name))
    assert "<" not in shown
    assert html.unescape(shown).replace("\N{WORD JOINER}", "") == name


@pytest.mark.parametrize("symbol", ["->", "<=", "--", ":smile:", ":material/home:"])
def test_what_streamlit_would_turn_into_a_symbol_is_broken_up(symbol):
    assert symbol not in MarkdownIt().render(markdown_text(f"a {symbol} b")).replace("&gt;", ">").replace(
        "&lt;", "<"
    )


@given(NAMES)
def test_plotly_finds_no_tag_template_or_formula_in_a_name(name):
    assert not re.search("[<%$]", plotly_text(name))
    assert html.unescape(plotly_text(name)) == name


@pytest.mark.parametrize(("chance", "shown"), [(1, ">99%"), (0.996, ">99%"), (0.5, "50%"), (0, "<1%")])
def test_a_probability_is_never_shown_as_certain(chance, shown):
    assert percent(chance) == shown
