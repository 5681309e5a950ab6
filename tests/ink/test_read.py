import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from fpdf import FPDF
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageOps

from engine.data.synthetic import draw_page, draw_word
from engine.errors import InktraceError
from engine.ink.read import Document, decode, load, page_count, read_page, read_pages
from tests.drawn import bundled, encoded

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")


@pytest.fixture(scope="module")
def grey():
    return draw_word(0, "handwriting", 0)


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


def heic(grey):
    file = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(grey).convert("RGB")).save(file, quality=90)
    return file.getvalue()


def with_alpha(level, alpha):
    return encoded(np.dstack([np.broadcast_to(np.uint8(level), alpha.shape)] * 3 + [alpha]))


SAVED = {
    "png": encoded,
    "bmp": lambda grey: encoded(grey, "BMP"),
    "gif": lambda grey: encoded(grey, "GIF"),
    "webp": lambda grey: encoded(grey, "WEBP", quality=95),
    "jpeg 2000": lambda grey: encoded(grey, "JPEG2000"),
    "heic": heic,
    "pdf": lambda grey: encoded(grey, "PDF", resolution=300, quality=95),
    "colour jpeg": lambda grey: encoded(Image.fromarray(grey).convert("RGB"), "JPEG", quality=95),
    "cmyk jpeg": lambda grey: encoded(Image.fromarray(grey).convert("CMYK"), "JPEG", quality=95),
    "16-bit png": lambda grey: encoded(grey.astype(np.uint16) * 257),
    "big-endian 16-bit tiff": lambda grey: encoded((grey.astype(np.uint16) * 257).astype(">u2"), "TIFF"),
    "12 bits in 16": lambda grey: encoded(grey.astype(np.uint16) * 16, "TIFF"),
    "float tiff": lambda grey: encoded(grey.astype(np.float32) / 255, "TIFF"),
    "lzw tiff": lambda grey: encoded(grey, "TIFF", compression="tiff_lzw"),
    "opaque rgba": lambda grey: encoded(Image.fromarray(grey).convert("RGBA")),
    "black on transparent": lambda grey: with_alpha(0, 255 - grey),
    "png that mentions a pdf": lambda grey: encoded(grey, icc_profile=None, exif=b"Exif\0\0%PDF-1.4"),
}


@pytest.mark.parametrize("kind", SAVED)
def test_every_format_and_depth_gives_the_same_grey(grey, kind):
    assert difference(decode(SAVED[kind](grey)), grey) < 3


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_a_photo_is_turned_upright(grey, format, orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(
        Image.fromarray(np.rot90(grey, turns)).convert("RGB"), format, exif=exif, **QUALITY[format]
    )
    assert difference(decode(data), grey) < 3
    assert difference(decode(load(Image.open(io.BytesIO(data))).data), grey) < 3


QUALITY = {"JPEG": {"quality": 95}, "WEBP": {"quality": 95}, "PNG": {}, "TIFF": {}}


def test_a_fax_is_not_read_squashed(grey):
    fax = encoded(grey[::2] > 128, "TIFF", compression="group3", dpi=(200, 100))
    assert difference(decode(fax)[: len(grey)], 255 * (grey > 128)) < 8


def test_white_strokes_on_transparent_get_a_dark_ground(grey):
    assert difference(decode(with_alpha(255, 255 - grey)), 255 - grey) < 1


def test_a_cut_out_sheet_gets_more_of_its_own_paper(grey):
    tinted = (grey * 0.8).astype(np.uint8)
    picture = decode(with_alpha(np.pad(tinted, 200), np.pad(np.full_like(grey, 255), 200)))
    assert abs(int(picture[0, 0]) - np.median(tinted)) <= 1


@pytest.mark.parametrize("pen", ["blue", "red", "green"])
def test_coloured_ink_stays_dark(grey, pen):
    picture = decode(encoded(ImageOps.colorize(ImageOps.autocontrast(Image.fromarray(grey)), pen, "ivory")))
    assert picture.min() < 90 and picture.max() > 240


def test_paths_bytes_images_and_arrays_are_one_picture(grey, tmp_path):
    path = tmp_path / "Müller 手紙 (1).JPG"
    path.write_bytes(encoded(grey))
    colour = np.dstack([grey] * 3)
    arrays = [grey, colour, grey[..., None], grey / 255, colour / 255, grey.astype(int), grey.astype(float)]
    for source in [path, str(path), encoded(grey), Image.fromarray(grey), *arrays]:
        assert np.array_equal(decode(load(source).data), grey)
    assert set(np.unique(decode(load(grey > 128).data))) == {0, 255}


@pytest.mark.parametrize("format", ["PDF", "TIFF"])
def test_every_page_is_read(format):
    greys = [draw_page(hand, 0, lines=2 + hand) for hand in range(3)]
    document = Document("bundle", bundled(greys, format))
    assert page_count(document) == 3
    assert all(difference(*pair) < 3 for pair in zip(read_pages(document), greys, strict=True))
    with ThreadPoolExecutor(3) as threads:
        pages = list(threads.map(lambda number: read_page(document, number), [1, 2, 3]))
    assert all(difference(*pair) < 3 for pair in zip(pages, greys, strict=True))
    with pytest.raises(InktraceError, match="bundle: there is no page 4"):
        read_page(document, 4)


@pytest.mark.parametrize("format", ["GIF", "MPO"])
def test_animation_and_a_phones_previews_are_not_pages(grey, format):
    data = encoded(grey, format, save_all=True, append_images=[Image.fromarray(255 - grey)])
    assert page_count(Document("photo", data)) == 1


def test_a_scan_that_claims_a_huge_page_is_not_enlarged():
    page = np.pad(draw_page(0, 0), 200, mode="edge")
    assert difference(decode(encoded(page, "PDF", resolution=72)), page) < 3


def test_a_pdf_page_is_turned_as_it_is_shown(grey):
    data = encoded(np.rot90(grey), "PDF", resolution=300, quality=95)
    assert difference(decode(data.replace(b"/Type /Page\n", b"/Type /Page /Rotate 90\n")), grey) < 1


def locked_pdf(grey, password):
    pdf = FPDF()
    pdf.set_encryption(owner_password="owner", user_password=password)
    pdf.add_page()
    pdf.image(Image.fromarray(grey))
    return bytes(pdf.output())


def test_a_pdf_that_opens_without_a_password_is_read(grey):
    assert decode(locked_pdf(grey, None)).min() < 100


def png_header(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IDAT", b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


REFUSED = {
    "empty": lambda grey: b"",
    "not a picture": lambda grey: b"<html>404</html>",
    "picture is damaged or cut short": lambda grey: encoded(grey)[:2000],
    "PDF is damaged or cut short": lambda grey: encoded(grey, "PDF")[:500],
    "needs a password": lambda grey: locked_pdf(grey, "secret"),
    "120 megapixels": lambda grey: png_header(30_000, 30_000),
    "more than 120": lambda grey: png_header(11_000, 11_000),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(grey, cause):
    with pytest.raises(InktraceError, match=f"^letter: .*{cause}"):
        list(read_pages(Document("letter", REFUSED[cause](grey))))


@pytest.mark.parametrize("source", ["missing.png", ".", "a\0b", np.zeros((3, 9, 9)), np.zeros((0, 4)), None])
def test_what_is_no_picture_is_a_users_error(source):
    with pytest.raises(InktraceError):
        load(source)


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40)),
    st.sampled_from(["PNG", "TIFF", "BMP"]),
)
def test_lossless_formats_come_back_exactly(levels, format):
    assert np.array_equal(decode(encoded(levels, format)), levels)


@settings(max_examples=200)
@given(st.sampled_from(sorted(SAVED)), st.data())
def test_a_damaged_file_is_read_or_refused_and_never_crashes(small_files, kind, choices):
    data = bytearray(small_files[kind])
    places = st.integers(0, len(data) - 1)
    for place, value in choices.draw(st.lists(st.tuples(places, st.integers(0, 255)), max_size=6)):
        data[place] = value
    try:
        picture = decode(bytes(data[: choices.draw(st.none() | places)]))
    except InktraceError as error:
        assert str(error).startswith("image: ")
    else:
        assert picture.dtype == np.uint8 and picture.ndim == 2


@pytest.fixture(scope="module")
def small_files(grey):
    return {kind: save(np.ascontiguousarray(grey[::4, ::8])) for kind, save in SAVED.items()}
