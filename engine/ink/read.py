"""The one reader: any picture or PDF, told by its content and not by its name, as grey pages."""

import hashlib
import io
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from engine.arrays import Array, Grey
from engine.errors import InktraceError
from engine.ink.grey import to_bytes, to_grey
from engine.parallel import Allowance

# An A3 scan at 600 dpi has 70 megapixels, and takes 418 MB as an uncompressed 48-bit TIFF.
MAX_BYTES = 500_000_000
MAX_PIXELS = 120_000_000
MAX_PAGES = 2_000

PIXELS_IN_HAND = Allowance(60_000_000)
"""Seven A4 pages at 300 dpi. Decoding and segmenting take about 15 bytes a pixel, on each core at work."""

# Not all that Pillow knows: for some formats it runs other programs.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")
_SUBFILE_TYPE = 254  # TIFF 6.0, section 8: bit 0 marks a thumbnail, and bit 2 a mask.


@dataclass(frozen=True)
class Document:
    """A file as the user gave it."""

    name: str
    data: bytes = field(repr=False)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the file, in hexadecimal."""
        return hashlib.sha256(self.data).hexdigest()


Source = str | os.PathLike[str] | bytes | Image.Image | Array | Document
"""A path, a file's bytes, a PIL image, or an array: (height, width), or with RGB or RGBA last."""


class UnreadableError(InktraceError):
    """A file that can't be used. The message names the file and the cause."""


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name in front of whatever is found wrong with it, once."""
    try:
        yield
    except UnreadableError:
        raise
    except InktraceError as error:
        raise UnreadableError(f"{name}: {error}") from error


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InktraceError(f"the file is {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f} MB")


def load(source: Source) -> Document:
    """Any source as a file's name and bytes. A picture in memory becomes a PNG."""
    if isinstance(source, Document):
        return source
    if isinstance(source, bytes | bytearray | memoryview):
        return Document("image", bytes(source))
    if isinstance(source, Image.Image | np.ndarray):
        with _decoding("image"):
            image = source.copy() if isinstance(source, Image.Image) else _from_array(source)
            png = io.BytesIO()
            Image.fromarray(_upright_grey(image)).save(png, "PNG", compress_level=1)
        return Document("image", png.getvalue())
    if not isinstance(source, str | os.PathLike):
        raise InktraceError(
            f"Give a path, a file's bytes, a PIL image or an array, not {type(source).__name__}."
        )
    name, path = os.fspath(source), Path(source)
    with naming(name):
        try:
            check_size(path.stat().st_size)
            with path.open("rb") as file:
                # A pipe or a device has no size to check.
                return Document(name, file.read(-1 if path.is_file() else MAX_BYTES + 1))
        except (OSError, ValueError) as error:
            raise InktraceError(str(getattr(error, "strerror", error)).lower()) from error


def read_pages(document: Document) -> Iterator[Grey]:
    """Each page in turn, upright, with its polarity as seen. Only one is in memory at a time."""
    with _decoding(document.name):
        if _is_pdf(document.data):
            for number in range(1, page_count(document) + 1):
                yield read_page(document, number)
            return
        image = _open(document.data)
        for frame in _frames(image):
            image.seek(frame)
            yield _upright_grey(image)


def read_page(document: Document, number: int) -> Grey:
    """One page, counted from 1."""
    with _decoding(document.name):
        if _is_pdf(document.data):
            from engine.ink import pdf

            if 1 <= number <= page_count(document):
                return pdf.draw_page(document.data, number - 1, MAX_PIXELS)
        else:
            image = _open(document.data)
            frames = _frames(image)
            if 1 <= number <= len(frames):
                image.seek(frames[number - 1])
                return _upright_grey(image)
        raise InktraceError(f"there is no page {number}")


def page_count(document: Document) -> int:
    with _decoding(document.name):
        if not _is_pdf(document.data):
            return len(_frames(_open(document.data)))
        from engine.ink import pdf

        check_size(len(document.data))
        count = pdf.count_pages(document.data)
        _check_pages(count)
        return count


def decode(data: bytes) -> Grey:
    """The first page of a file's bytes."""
    return read_page(Document("image", data), 1)


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    with naming(name):
        try:
            yield
        except InktraceError:
            raise
        except Image.DecompressionBombError as error:
            raise InktraceError(f"the picture has more than {MAX_PIXELS / 1e6:.0f} megapixels") from error
        except UnidentifiedImageError as error:
            raise InktraceError(
                "not a picture or a PDF (PNG, JPEG, TIFF, WebP, BMP, GIF, HEIC and PDF are read)"
            ) from error
        except MemoryError as error:
            raise InktraceError("there is not enough memory to read the picture") from error
        except Exception as error:  # Decoders raise a dozen kinds of error on damaged files.
            raise InktraceError("the picture is damaged or cut short") from error


def _is_pdf(data: bytes) -> bool:
    # Readers accept a kilobyte of text before the header. Every picture's own header has a zero byte.
    before, found, _ = data[:1024].partition(b"%PDF-")
    return bool(found) and 0 not in before


def _open(data: bytes) -> Image.Image:
    """Read the header alone."""
    if not data:
        raise InktraceError("the file is empty")
    check_size(len(data))
    _quieten_pillow()
    if data[4:8] != b"ftyp":
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    import pillow_heif

    pillow_heif.register_heif_opener()
    return Image.open(io.BytesIO(data), formats=("AVIF", "HEIF"))


@cache
def _quieten_pillow() -> None:
    """Pillow warns of sizes that are within our limit, and of flawed metadata that we never use."""
    warnings.filterwarnings("ignore", module=r"PIL\.")


def _frames(image: Image.Image) -> list[int]:
    """The frames that are pages. Outside TIFF, further frames are animation, depth maps or previews."""
    if image.format != "TIFF":
        return [image.tell()]
    frames = []
    try:
        while True:
            if not image.getexif().get(_SUBFILE_TYPE, 0) & 0b101:
                frames.append(image.tell())
            _check_pages(max(len(frames), image.tell() // 2))
            image.seek(image.tell() + 1)
    except EOFError:
        return frames or [0]


def _check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise InktraceError(f"the file has more than {MAX_PAGES:,} pages; split it")


def _upright_grey(image: Image.Image) -> Grey:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if image.mode == "RGB":
        image.draft("L", None)  # A JPEG holds luma already: its colour need not be decoded.
    with PIXELS_IN_HAND.taking(image.width * image.height):
        image.load()
        image = _with_square_pixels(image)
        with suppress(SyntaxError, ValueError, TypeError, struct.error):  # Damaged EXIF spoils no picture.
            ImageOps.exif_transpose(image, in_place=True)
        return to_grey(image)


def _with_square_pixels(image: Image.Image) -> Image.Image:
    """A fax has 204 by 98 dots an inch, and would be read squashed."""
    across, down = map(float, image.info.get("dpi", (0, 0))) if image.format == "TIFF" else (0, 0)
    if not (down and 1.5 < across / down < 2.5):
        return image
    return image.resize((image.width, round(image.height * across / down)))


def _from_array(array: Array) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise InktraceError(f"an array must be (height, width) or (height, width, RGB), not {array.shape}")
    return Image.fromarray(to_bytes(array))
