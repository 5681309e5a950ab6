"""Synthetic handwriting as files, and a look at what a workspace holds."""

import io
import zipfile
from functools import cache

from PIL import Image

from engine.data.synthetic import WORDS, draw_word
from engine.ink.read import Document

AWKWARD_NAMES = ["../x", "O'Brien", "**a**", "<b>", "=1+1", "(a:b)", "李明", "[red]x", 'a "b", c']


def encoded(image, format="PNG", **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, format, **options)
    return file.getvalue()


def bundled(greys, format):
    """A PDF or TIFF of several pages."""
    first, *others = map(Image.fromarray, greys)
    return encoded(first, format, save_all=True, append_images=others, resolution=300)


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


@cache
def word(hand, number):
    return Document(f"{hand}-{number}.png", encoded(draw_word(hand, WORDS[number % len(WORDS)], number)))


def words(hand, count=4):
    return [word(hand, number) for number in range(count)]


def saved(folder, documents):
    folder.mkdir(parents=True, exist_ok=True)
    for document in documents:
        (folder / document.name).write_bytes(document.data)
    return folder


def counts(gallery):
    return {writer.name: writer.samples for writer in gallery.writers()}


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file())
