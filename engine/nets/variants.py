"""The variants of the paper's network, by name. Apart from the network, so that naming one needs no torch."""

from dataclasses import dataclass

from engine.places import ARTIFACTS

# The three main variants, trained on IAM's closed set, and the stream that every combined one starts from.
SHIPPED = ARTIFACTS / "writer-paper"
OMNIGLOT_STREAM = SHIPPED / "omniglot-stream.safetensors"
GRAPHS = ARTIFACTS / "graphs"
KIND = "two-stream"


@dataclass(frozen=True)
class Variant:
    """`configuration` is the paper's Figure 5: attention after each stream, "a", or after their sum, "b"."""

    combined: bool
    configuration: str | None = None
    width: int = 0


VARIANTS = {
    "baseline": Variant(combined=False),
    "combined": Variant(combined=True),
    **{
        f"attention-{configuration}-{width}": Variant(True, configuration, width)
        for configuration in "ab"
        for width in (64, 128, 256)
    },
}

# What the paper settles on for IAM (section VII-D).
ATTENTION = "attention-b-64"
MAIN_VARIANTS = ("baseline", "combined", ATTENTION)
