"""A labelled piece of handwriting, whatever data set it came from."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Sample:
    """One word, line or page by a known writer.

    `split` is "train", "test" or "extra" (neither). An `unseen` writer is kept out of all training of the
    default model, so that enrolling them measures what a user would get. `image` is the encoded file.
    """

    id: str
    writer: str
    page: str
    text: str | None
    split: str
    unseen: bool
    image: bytes = field(repr=False)
