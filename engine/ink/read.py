"""The one reader: any picture or PDF, told by its content and not by its name, as grey pages."""

import hashlib
import io
import os
import re
import struct
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain, islice
from pathlib import Path, PurePath, PureWindowsPath

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from engine.arrays import Array, Grey
from engine.errors import InktraceError
from engine.ink import sidecars, tiff
from engine.ink.grey import to_bytes, to_grey
from engine.parallel import Allowance

# An A3 scan at 600 dpi has 70 megapixels, and takes 418 MB as an uncompressed 48-bit TIFF.
MAX_BYTES = 500_000_000
MAX_PIXELS = 120_000_000
MAX_PAGES = 2_000
_MAX_FRAMES = 2 * MAX_PAGES  # In a TIFF, each page may have a thumbnail.

PIXELS_IN_HAND = Allowance(60_000_000)
"""Seven A4 pages at 300 dpi. Decoding and segmenting take about 15 bytes a pixel, on each core at work."""

# Not all that Pillow knows: for some formats it runs other programs.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "WEBP", "JPEG2000", "AVIF")
_DPI = 300  # That of the handwriting that the models learn from.
_SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations.
_EXIF_ERRORS = (SyntaxError, ValueError, TypeError, IndexError, struct.error)  # They spoil no picture.


@dataclass(frozen=True)
class Document:
    """A file as the user gave it."""

    name: str
    data: bytes = field(repr=False)
    sidecar: "Document | None" = None
    """The XML file that came with it under the same stem, if any: ALTO or PAGE, or perhaps neither."""
    place: str = ""
    """Its `label`, if it was found in a folder or zip."""

    @property
    def label(self) -> str:
        """Its name for whatever leaves the machine, with nothing above the folder that the user gave."""
        return self.place or label_of(self.name)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the file, in hexadecimal."""
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def _tiff_pages(self) -> list[tiff.Frame]:
        frames = list(islice(tiff.frames(self.data), _MAX_FRAMES + 1))
        _check_pages(len(frames) * MAX_PAGES / _MAX_FRAMES)
        return tiff.pages(self.data, frames, MAX_PIXELS)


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


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InktraceError(f"the file is {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:.0f} MB")


def label_of(given: str) -> str:
    """A path as the user gave it, unless that shows where it lies on this machine: then its last part."""
    if (path := PureWindowsPath(given)).anchor or ".." in path.parts:  # A stored path may be any system's.
        return PureWindowsPath(os.path.abspath(given)).name  # noqa: PTH100
    return PurePath(given).as_posix()


def choose_sidecar(candidates: Iterable[Document]) -> Document | None:
    """Archives also keep a scan's catalogue record under its stem, so prefer what calls itself a layout."""
    found = list(candidates)
    layouts = (one for one in found if re.search(rb"[<:](alto|PcGts)\b", one.data[:10_000]))
    return next(chain(layouts, found), None)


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
            Image.fromarray(_upright_grey(image, b"")).save(png, "PNG", compress_level=1)
        return Document("image", png.getvalue())
    if not isinstance(source, str | os.PathLike):
        raise InktraceError(
            f"Give a path, a file's bytes, a PIL image or an array, not {type(source).__name__}."
        )
    document = _read_file(source, MAX_BYTES)
    beside = (_read_file(path, sidecars.MAX_BYTES) for path in sidecars.on_disk(Path(source)))
    return replace(document, sidecar=choose_sidecar(beside))


def read_pages(document: Document) -> Iterator[Grey]:
    """Each page in turn. Only one is in memory at a time."""
    for number in range(1, page_count(document) + 1):
        yield read_page(document, number)


def read_page(document: Document, number: int) -> Grey:
    """One page, counted from 1: upright, with square pixels, and with its polarity as seen."""
    with _decoding(document.name):
        if not _is_pdf(document.data):
            return _upright_grey(_open_page(document, number), document.data)
        from engine.ink import pdf

        check_size(len(document.data))
        return pdf.draw_page(document.data, number, MAX_PIXELS)


def shown_size(document: Document, number: int) -> tuple[int, int]:
    """A page's (width, height) in its file's own pixels, upright, as a viewer shows them.

    `read_page` gives the same view, but may scale each axis. A PDF's pixels are its scan's, or else 300 dpi.
    """
    with _decoding(document.name):
        if _is_pdf(document.data):
            from engine.ink import pdf

            return pdf.shown_size(document.data, number)
        image = _open_page(document, number)
        # A TIFF gives its size already turned.
        return image.size[::-1] if image.format != "TIFF" and _is_sideways(image) else image.size


def page_count(document: Document) -> int:
    with _decoding(document.name):
        check_size(len(document.data))
        if _is_pdf(document.data):
            from engine.ink import pdf

            count = pdf.count_pages(document.data)
        else:
            # Outside TIFF, further frames are animation, depth maps or previews.
            _open_page(document, 1)
            count = len(document._tiff_pages) if tiff.is_tiff(document.data) else 1
        _check_pages(count)
        return count


def decode(data: bytes) -> Grey:
    """The first page of a file's bytes."""
    return read_page(Document("image", data), 1)


def _read_file(source: str | os.PathLike[str], limit: int) -> Document:
    name, path = os.fspath(source), Path(source)
    with naming(name):
        try:
            check_size(path.stat().st_size, limit)
            with path.open("rb") as file:
                # A pipe or a device has no size to check.
                return Document(name, file.read(-1 if path.is_file() else limit + 1))
        except (OSError, ValueError) as error:
            raise InktraceError(str(getattr(error, "strerror", error)).lower()) from error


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


def _open_page(document: Document, number: int) -> Image.Image:
    """Read the header alone."""
    data = document.data
    if not data:
        raise InktraceError("the file is empty")
    check_size(len(data))
    _quieten_pillow()
    if not 1 <= number <= (len(document._tiff_pages) if tiff.is_tiff(data) else 1):
        raise InktraceError(f"there is no page {number}")
    if tiff.is_tiff(data):
        return tiff.open_frame(data, document._tiff_pages[number - 1])
    if data[4:8] != b"ftyp":
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    import pillow_heif

    pillow_heif.register_heif_opener()
    return Image.open(io.BytesIO(data), formats=("AVIF", "HEIF"))


@cache
def _quieten_pillow() -> None:
    """Pillow warns of sizes that are within our limit, and of flawed metadata that we never use."""
    warnings.filterwarnings("ignore", module=r"PIL\.")


def _check_pages(count: float) -> None:
    if count > MAX_PAGES:
        raise InktraceError(f"the file has more than {MAX_PAGES:,} pages; split it")


def _upright_grey(image: Image.Image, data: bytes) -> Grey:
    """`data` is the picture's file, if it has one."""
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if image.mode == "RGB":
        image.draft("L", None)  # A JPEG holds luma already: its colour need not be decoded.
    with PIXELS_IN_HAND.taking(image.width * image.height):
        across, down = _stretch(image)[:: -1 if _is_sideways(image) else 1]
        if image.format == "JPEG2000" and _is_deep_colour(image, data):
            image = _decode_deep_colour(image, data)
        image.load()
        with suppress(*_EXIF_ERRORS):
            ImageOps.exif_transpose(image, in_place=True)
        grey = to_grey(image)
        if across == down:
            return grey
        size = max(round(image.width * across), 1), max(round(image.height * down), 1)
        if size[0] * size[1] > MAX_PIXELS:
            raise Image.DecompressionBombError
        return np.array(Image.fromarray(grey).resize(size))


def _is_sideways(image: Image.Image) -> bool:
    with suppress(*_EXIF_ERRORS):
        return image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS
    return False


def _stretch(image: Image.Image) -> tuple[float, float]:
    """The factors, across and down as stored, that make pixels square. A fax has 204 by 98 to an inch."""
    # The last three are ratios without a unit, in TIFF, PNG and JPEG.
    stated = (image.info[key] for key in ("dpi", "resolution", "aspect", "jfif_density") if key in image.info)
    with suppress(TypeError, ValueError, ZeroDivisionError):
        across, down = map(float, next(stated, (1, 1)))
        coarse, fine = sorted((across, down))
        if coarse > 0 and 1.02 < fine / coarse < 4.5:  # No scanner's pixels are longer: that tag is wrong.
            both = min(max(coarse, _DPI), fine)
            return both / across, both / down
    return 1, 1


def _is_deep_colour(image: Image.Image, data: bytes) -> bool:
    """From the first component's depth in the SIZ segment: ITU-T T.800, section A.5.1."""
    start = data.find(b"\xff\x4f\xff\x51")
    return image.mode in ("LA", "RGB", "RGBA") and start >= 0 and (data[start + 42] & 0x7F) + 1 > 8


def _decode_deep_colour(image: Image.Image, data: bytes) -> Image.Image:
    """Pillow 13 wraps the brightest values of such a JPEG 2000 to 0, so that white paper turns black."""
    import cv2

    flags = cv2.IMREAD_UNCHANGED if image.mode == "RGBA" else cv2.IMREAD_ANYDEPTH
    levels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if levels is None:
        raise OSError("OpenCV could not decode it")
    return _from_array(levels[..., [2, 1, 0, 3]] if levels.ndim == 3 else levels)


def _from_array(array: Array) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise InktraceError(f"an array must be (height, width) or (height, width, RGB), not {array.shape}")
    return Image.fromarray(to_bytes(array))
