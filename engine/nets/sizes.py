"""The sizes of the networks' inputs. Apart from the networks, so that preparing ink needs no torch."""

CELL = 16
"""The side of a fragment in canvas pixels, which is the encoder's stride."""

FRAGMENT = 48
"""The side of the square in which the paper's network sees a fragment."""

GLYPH_SIDE = 48
"""The side of the frame in which the glyph encoder sees a digit."""
