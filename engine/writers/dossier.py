"""A4 pages to file: headings, tables and pictures, with text in any script and no need of system fonts."""

import io
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from fpdf import FPDF, FontFace
from PIL import Image

from engine.arrays import Array
from engine.places import ARTIFACTS

TEXT, MUTED, ACCENT, RULE, TINT = (25, 28, 36), (95, 101, 115), (0, 90, 146), (210, 214, 222), (238, 244, 250)
MARGIN, LEADING = 20, 5
FONTS = ARTIFACTS / "fonts" / "text"


class Dossier(FPDF):
    """Lengths are in millimetres. Whatever text it is given is printed as it is, never read as markup."""

    def __init__(self, title: str) -> None:
        super().__init__(format="A4")
        self._made = f"Inktrace · {title} · {datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
        self._faces = [_font_files()[0]]
        self.add_font(self._faces[0].stem, fname=self._faces[0])
        self.set_text_shaping(True)
        self.alias_nb_pages("")  # Or "{nb}" in a name would become the number of pages.
        self.set_title(title)
        self.set_creator("Inktrace")
        self.set_margin(MARGIN)
        self.c_margin = 0
        self.add_page()
        self.paragraph(title, 22, ACCENT)
        self.note(self._made)

    def footer(self) -> None:
        self.set_y(-14)
        self._style(8, MUTED)
        self.cell(self.epw / 2, LEADING, self._made)
        self.cell(self.epw / 2, LEADING, f"Page {self.page_no()}", align="R")

    def heading(self, text: str, room: float = 30) -> None:
        """It moves to the next page unless it has this much `room` for what follows."""
        if self.will_page_break(room + 16):
            self.add_page()
        self.ln(4)
        self.paragraph(text, 13, ACCENT)

    def paragraph(self, text: str, size: float = 10, colour: tuple[int, int, int] = TEXT) -> None:
        self._style(size, colour)
        self.multi_cell(0, size * LEADING / 10, self._printable(text), align="L", new_x="LMARGIN")
        self.ln(2)

    def note(self, text: str) -> None:
        self.paragraph(text, 8.5, MUTED)

    def finding(self, text: str) -> None:
        self._style(14, TEXT)
        self.set_fill_color(TINT)
        self.multi_cell(0, 7, self._printable(text), align="L", fill=True, padding=4, new_x="LMARGIN")
        self.ln(3)

    def grid(self, columns: Sequence[str], widths: Sequence[float], rows: Sequence[Sequence[str]]) -> None:
        self._style(9, TEXT)
        self.set_draw_color(RULE)
        self.set_fill_color(255)
        with self.table(
            [[self._printable(cell) for cell in row] for row in [columns, *rows]],
            col_widths=tuple(widths),
            borders_layout="HORIZONTAL_LINES",
            headings_style=FontFace(color=MUTED, fill_color=TINT),
            text_align="LEFT",
            v_align="TOP",
            line_height=4.6,
            padding=1.3,
        ):
            pass
        self.ln(3)

    def plate(self, jpeg: bytes, caption: str) -> None:
        """A picture of a page, kept together with its caption."""
        width, height = Image.open(io.BytesIO(jpeg)).size
        scale = min(self.epw / width, 105 / height, 0.135)
        if self.will_page_break(height * scale + 10):
            self.add_page()
        self.image(io.BytesIO(jpeg), x=self.l_margin, w=width * scale)
        self.ln(1)
        self.note(caption)

    def strip(self, pictures: Sequence[Array], caption: str, across: int = 4, height: float = 16) -> None:
        """Pictures of words, grey or RGB, in rows under a caption."""
        rows = [pictures[start : start + across] for start in range(0, len(pictures), across)]
        if self.will_page_break(len(rows) * (height + 2) + 8):
            self.add_page()
        self.note(caption)
        width = self.epw / across
        for row in rows:
            for column, picture in enumerate(row):
                left = self.l_margin + column * width
                self.image(Image.fromarray(picture), left, self.y, width - 4, height, keep_aspect_ratio=True)
            self.ln(height + 2)

    def bars(
        self, edges: Array, series: Sequence[tuple[str, Array, tuple[int, int, int]]], mark: float
    ) -> None:
        """Overlaid histograms, each a label, its shares and a colour, with a line at `mark`."""
        height, top = 42, self.y + 11
        tallest = max(shares.max() for _, shares, _ in series)

        def at(value: float) -> float:
            return float(self.l_margin + self.epw * (value - edges[0]) / (edges[-1] - edges[0]))

        self._style(8.5, TEXT)
        for index, (label, shares, colour) in enumerate(series):
            with self.local_context(fill_color=colour, fill_opacity=0.65):
                self.rect(self.l_margin + 62 * index, top - 10, 3, 3, "F")
                for left, right, share in zip(edges[:-1], edges[1:], height * shares / tallest, strict=True):
                    self.rect(at(left), top + height - share, at(right) - at(left) - 0.3, share, "F")
            self.text(self.l_margin + 62 * index + 4.5, top - 7.4, label)
        with self.local_context(draw_color=TEXT, line_width=0.5):
            self.line(at(mark), top, at(mark), top + height)
        self.text(at(mark) - self.get_string_width("This case") / 2, top - 1.2, "This case")
        self._style(8, MUTED)
        for tick in _round_numbers(edges[0], edges[-1]):
            self.text(at(tick) - self.get_string_width(f"{tick:g}") / 2, top + height + 4, f"{tick:g}")
        self.set_y(top + height + 7)

    def _style(self, size: float, colour: tuple[int, int, int]) -> None:
        self.set_font(self._faces[0].stem, size=size)
        self.set_text_color(colour)

    def _printable(self, text: str) -> str:
        """Bring in a font for each script in the text. A character in none is spelled out, not dropped."""
        spelled = {}
        for letter in sorted(set(text)):
            if letter == "\n" or unicodedata.category(letter) == "Cf":
                continue
            face = next(
                (face for face in [*self._faces, *_font_files()] if ord(letter) in _covered(face)), None
            )
            if face is None or unicodedata.category(letter) == "Cc":
                spelled[ord(letter)] = f"[U+{ord(letter):04X}]"
            elif face not in self._faces:
                self.add_font(face.stem, fname=face)
                self._faces.append(face)
                self.set_fallback_fonts([face.stem for face in self._faces[1:]])
        return text.translate(spelled)


def _round_numbers(low: float, high: float) -> Array:
    unit = 10 ** np.floor(np.log10((high - low) / 8))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= (high - low) / 8)
    return np.asarray(step * np.arange(int(np.ceil(low / step)), int(np.floor(high / step)) + 1))


@cache
def _font_files() -> list[Path]:
    """Noto Sans first, and those for Chinese, Japanese and Korean last, because they are slow to open."""
    noto = sorted(FONTS.glob("NotoSans*.ttf"), key=lambda path: path.stem)
    return [
        *noto,
        *(FONTS / f"{name}.ttf" for name in ("NotoEmoji", "WenQuanYiMicroHei", "DroidSansFallback")),
    ]


@cache
def _covered(path: Path) -> frozenset[int]:
    with TTFont(path, lazy=True) as font:
        return frozenset(font.getBestCmap())
