"""Users' text stays text: a writer may be called `**a**`, `<b>` or `:smile:`."""

import html
import re

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit makes arrows of ` -> ` and pictures of `:smile:` even when escaped. An invisible joiner stops it.
_SYMBOL = re.compile(r"(?<!\S)[-<>~](?=[-<>=])|:(?=[\w+/-]+:)")


def markdown_text(text: str) -> str:
    """For anything that Streamlit renders as Markdown: labels, captions, headings, messages."""
    return _PUNCTUATION.sub(r"\\\1", _SYMBOL.sub("\\g<0>\N{WORD JOINER}", text))


def plotly_text(text: str) -> str:
    """For labels and hover text, where Plotly reads tags, entities and `%{...}`."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def counted(count: int, noun: str) -> str:
    """`1 word`, `1,200 words`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(probability: float) -> str:
    """Whole percent, never rounded to a certainty."""
    if probability > 0.99:
        return ">99%"
    return "<1%" if probability < 0.01 else f"{probability:.0%}"


def shortened(text: str, length: int = 24) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
