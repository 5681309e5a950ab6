"""The atlas as one SVG: the tree, each leaf's digits and the heat map, row by row.

The same picture is exported and shown on the page, which finds what was clicked by its `data-` attributes.
"""

import base64
import io
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np
from PIL import Image

from engine.arrays import Array
from engine.numerals.atlas import Atlas

# Okabe and Ito's colours, which the colour-blind can tell apart, darkened to be legible as text.
CLUSTER_COLOURS = ("#2B83C6", "#D55E00", "#009E73", "#C4609B", "#B98100", "#7B6FD0", "#2A9DB0")
HEAT = "#1F63C4"

# In the picture's own units. LETTER is the usual width of one in a name.
ROW, GLYPH, TREE, HEAT_WIDTH, LETTER, FOOT = 28, 23, 260, 462, 6.8, 54
MOST_LETTERS = 22


def leaf_colours(atlas: Atlas, clusters: int) -> dict[int, str]:
    """A colour for each leaf that shares its cluster with another."""
    shared = [leaves for leaves in atlas.tree.cut(clusters) if len(leaves) > 1]
    return {
        leaf: CLUSTER_COLOURS[at % len(CLUSTER_COLOURS)]
        for at, leaves in enumerate(shared)
        for leaf in leaves
    }


def draw(atlas: Atlas, clusters: int) -> str:
    """Text takes `currentColor` and the ground `--paper`, so the picture follows a page's theme."""
    count = len(atlas.leaves)
    names = [_short(leaf.title) for leaf in atlas.leaves]
    reach = LETTER * max(sum(1 + (ord(letter) > 0x2E7F) for letter in name) for name in names)
    glyphs_left = TREE + 20 + reach
    heat_left = glyphs_left + GLYPH * len(atlas.settings.digits) + 12
    cell = min(max(HEAT_WIDTH / count, 16), 56)
    overhang = max(0.3 * reach, 0.6 * LETTER * len(names[atlas.tree.order[-1]]))
    top = round(0.8 * reach) + 18
    width, height = round(heat_left + max(cell * count, 190) + overhang), top + ROW * count + FOOT
    middles = {leaf: top + ROW * (row + 0.5) for row, leaf in enumerate(atlas.tree.order)}
    colours = leaf_colours(atlas, clusters)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" font-family="Source Sans, Helvetica, Arial, sans-serif" font-size="14" '
        'fill="currentColor" aria-label="Tree and heat map of the scripts">',
        f'<rect width="{width}" height="{height}" fill="#fff" class="paper"/>',
        *_branches(atlas, middles, colours, clusters, top),
        *_leaves(atlas, names, middles, colours, glyphs_left, top),
        *_heat_map(atlas, names, middles, heat_left, cell, top),
        "</svg>",
    ]
    return "".join(parts)


def _branches(
    atlas: Atlas, middles: dict[int, float], colours: dict[int, str], clusters: int, top: int
) -> Iterator[str]:
    clades, bottom = atlas.tree.clades, top + ROW * len(middles)
    low, high = clades[-1].similarity, max(clades[0].similarity, clades[-1].similarity + 0.02)

    def across(similarity: float) -> float:
        # Most branches meet near the root, and a square root spreads them out.
        return round(10 + (TREE - 56) * float(np.sqrt((similarity - low) / (high - low))), 1)

    for tick in np.unique((low + (high - low) * np.linspace(0.2, 0.95, 5) ** 2).round(2)):
        if not low <= tick <= high:
            continue
        yield f'<path d="M{across(tick)} {top}V{bottom + 4}" stroke="currentColor" opacity=".08"/>'
        yield _note(across(tick), bottom + 18, f"{tick + 0:.2f}", "middle")
    yield _note(10, bottom + 38, "Similarity at which branches meet (root scale)")
    yield _note(10, top - 10, "Support in %: over images / over digits")
    formed = len(middles) - clusters
    if 0 < formed < len(clades):
        cut = across((clades[formed - 1].similarity + clades[formed].similarity) / 2)
        yield f'<path d="M{cut} {top}V{bottom}" stroke="currentColor" stroke-dasharray="3 4" opacity=".55"/>'

    places = [(float(TREE), middles[leaf]) for leaf in range(len(middles))]
    marks: list[str] = []
    labelled: list[tuple[float, float]] = []
    for index, clade in enumerate(clades):
        (upper_x, upper_y), (lower_x, lower_y) = (places[child] for child in clade.children)
        x, y = across(clade.similarity), (upper_y + lower_y) / 2
        places.append((x, y))
        path = f"M{upper_x} {upper_y}H{x}V{lower_y}H{lower_x}"
        colour = colours[clade.leaves[0]] if index < formed else "#8A8F9C"
        yield (
            f'<g data-clade="{index}"><title>Meet at {clade.similarity:.2f}. Click to see why.</title>'
            f'<path d="{path}" stroke="#000" stroke-opacity="0" stroke-width="11" fill="none"/>'
            f'<path d="{path}" stroke="{colour}" stroke-width="2" stroke-linejoin="round" fill="none" '
            'class="line"/></g>'
        )
        support = "" if clade is clades[-1] else clade.supports
        labelled.append((x, _clear_of(labelled, x, y)))
        label = f'x="{x + 6}" y="{labelled[-1][1] + 3.5}" font-size="11.5">{support}</text>'
        marks.append(
            f'<g data-clade="{index}" class="node"><text stroke="#fff" stroke-width="3" class="halo" {label}'
            f'<text opacity=".8" {label}<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/></g>'
        )
    yield from marks


def _clear_of(labels: Sequence[tuple[float, float]], x: float, y: float) -> float:
    """The height nearest `y` at which a support label covers no other."""
    near = [other_y for other_x, other_y in labels if abs(other_x - x) < 48]
    heights = (y + shift for shift in (0, -6, 6, -11, 11, -16, 16))
    return next((height for height in heights if all(abs(height - other) >= 11 for other in near)), y)


def _leaves(
    atlas: Atlas,
    names: Sequence[str],
    middles: dict[int, float],
    colours: dict[int, str],
    left: float,
    top: int,
) -> Iterator[str]:
    digits = list(atlas.settings.digits)
    strip = GLYPH * len(digits)
    for column, digit in enumerate(digits):
        yield _note(left + GLYPH * (column + 0.5), top - 10, str(digit), "middle")
    for index, middle in middles.items():
        leaf = atlas.leaves[index]
        frame = f'x="{left}" y="{middle - GLYPH / 2}" width="{strip}" height="{GLYPH}"'
        glyphs = glyph_url(np.hstack([*leaf.glyphs[digits]]))
        style = ' font-weight="700"' * leaf.added + ' font-style="italic"' * leaf.typeset
        yield (
            f'<g data-leaf="{index}"><title>{escape(leaf.title)}: {leaf.counts.sum():,} images</title>'
            f'<rect x="{TREE + 2}" y="{middle - ROW / 2 + 1}" width="{left - TREE + strip + 4}" '
            f'height="{ROW - 2}" rx="4" fill="{colours.get(index, "#8A8F9C")}" '
            f'fill-opacity="{0.3 if leaf.added else 0.13 if index in colours else 0.05}"/>'
            f'<text x="{TREE + 8}" y="{middle + 4.5}"{style}>{escape(names[index])}</text>'
            f'<mask id="digits-{index}"><image {frame} href="{glyphs}"/></mask>'
            f'<rect {frame} mask="url(#digits-{index})"/></g>'
        )


def _heat_map(
    atlas: Atlas, names: Sequence[str], middles: dict[int, float], left: float, cell: float, top: int
) -> Iterator[str]:
    others = atlas.similarity[np.triu_indices(len(middles), 1)]
    low, high = np.nanmin(others), np.nanmax(others)
    for column, second in enumerate(middles):
        x = round(left + cell * column, 1)
        yield (
            f'<text transform="translate({x + cell / 2 + 2:.1f} {top - 6})rotate(-55)" font-size="13" '
            f'data-column="{second}">{escape(names[second])}</text>'
        )
        for first, middle in middles.items():
            value = atlas.similarity[first, second]
            frame = f'x="{x}" y="{middle - ROW / 2 + 0.5}" width="{cell - 1:.1f}" height="{ROW - 1}" rx="2"'
            if first == second or np.isnan(value):
                yield f'<rect {frame} fill="none" stroke="currentColor" opacity=".12"/>'
                continue
            heat = 0.04 + 0.96 * (value - low) / (high - low or 1)
            ink = 'fill="#fff"' if heat > 0.62 else 'opacity=".7"'
            number = f'<text x="{x + cell / 2 - 0.5:.1f}" y="{middle + 4}" {ink}>{round(100 * value)}</text>'
            yield (
                f'<g data-cell="{first} {second}" font-size="11.5" text-anchor="middle">'
                f"<title>{escape(names[first])} and {escape(names[second])}: {value:.2f}</title>"
                f'<rect {frame} fill="{HEAT}" fill-opacity="{heat:.2f}"/>{number if cell >= 20 else ""}</g>'
            )
    bottom = top + ROW * len(middles)
    yield (
        f'<linearGradient id="heat"><stop stop-color="{HEAT}" stop-opacity=".04"/>'
        f'<stop offset="1" stop-color="{HEAT}"/></linearGradient>'
        f'<rect x="{left + 22}" y="{bottom + 10}" width="140" height="9" rx="2" fill="url(#heat)"/>'
    )
    yield _note(left, bottom + 18, str(round(100 * low))) + _note(
        left + 168, bottom + 18, str(round(100 * high))
    )
    yield _note(left, bottom + 38, "Similarity × 100")


def glyph_url(ink: Array) -> str:
    """Ink as a white PNG whose opacity is the ink, for use as a mask."""
    png = io.BytesIO()
    Image.fromarray(np.dstack([np.full_like(ink, 255), ink])).save(png, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def _note(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" font-size="12" opacity=".7" text-anchor="{anchor}">{text}</text>'


def _short(title: str) -> str:
    return title if len(title) <= MOST_LETTERS else title[: MOST_LETTERS - 1] + "…"
