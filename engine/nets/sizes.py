"""The sizes of the networks' inputs. Apart from the networks, so that preparing ink needs no torch."""

CELL = 16
"""The side of a fragment in canvas pixels, which is the encoder's stride."""

FRAGMENT = 48
"""The side of the square in which the paper's network sees a fragment."""

GLYPH_SIDE = 48
"""The side of the frame in which the glyph encoder sees a digit."""

READER_STRIDE = 16
"""The side of the cells for which the page reader tells the writing's size and direction."""

READER_SIZE = 17
"""The size of writing, in pixels, that the page reader reads best: see `ink.measures.writing_size`."""

BAND = 0.6
"""The height of the band above a baseline that the page reader marks, as a share of the writing's size."""
