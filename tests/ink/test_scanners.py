"""Files as scanners, fax machines and archives' software write them."""

import io
import struct
import zlib

import cv2
import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, TiffImagePlugin

from engine.data.synthetic import draw_page
from engine.errors import InktraceError
from engine.ink.read import Document, decode, load, page_count, read_page, read_pages, shown_size
from tests.drawn import bundled, encoded

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def page():
    return cv2.resize(draw_page(0, 0, lines=4), (1400, 800))


def difference(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).mean()


def shrunk(grey, across, down):
    return cv2.resize(grey, None, fx=1 / across, fy=1 / down, interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize("format", ["TIFF", "PNG", "JPEG", "BMP", "PDF"])
@pytest.mark.parametrize("dpi", [(150, 300), (300, 150), (200, 300), (300, 600)])
def test_pixels_are_made_square(page, format, dpi):
    stored = shrunk(page, 300 / dpi[0], 300 / dpi[1])
    picture = decode(encoded(stored, format, dpi=dpi))
    assert picture.shape[1] / picture.shape[0] == pytest.approx(1400 / 800, 0.002)
    assert picture.shape[0] >= 800
    assert difference(cv2.resize(picture, (1400, 800)), page) < 3


@pytest.mark.parametrize("format", ["TIFF", "JPEG", "PNG"])
def test_a_fax_that_lies_on_its_side_is_stretched_the_right_way(page, format):
    exif = Image.Exif()
    exif[0x0112] = 6
    fax = Document("fax", encoded(np.rot90(shrunk(page, 1, 2)), format, dpi=(100, 200), exif=exif))
    assert difference(read_page(fax, 1), page) < 3
    assert shown_size(fax, 1) == (1400, 400)


@pytest.mark.parametrize("dpi", [(1, 300), (0, 0), (300, 301)])
def test_a_resolution_that_no_scanner_has_is_ignored(page, dpi):
    assert np.array_equal(decode(encoded(page, "TIFF", dpi=dpi)), page)


def test_a_resolution_tag_with_no_value_spoils_nothing(page):
    data = encoded(page, "TIFF", dpi=(300, 300))
    across, down = (data.index(struct.pack("<HHI", tag, 5, 1)) + 8 for tag in (282, 283))
    (start,) = struct.unpack_from("<I", data, across)
    overlapping = data[:down] + struct.pack("<I", start + 4) + data[down + 4 :]
    assert np.array_equal(decode(overlapping), page)


def test_white_stays_white_in_a_48_bit_jpeg_2000(page):
    white = np.maximum(page, np.uint8(255) * (page > 200))[:200, :300]
    data = cv2.imencode(".jp2", np.dstack([white.astype(np.uint16) * 257] * 3))[1].tobytes()
    assert difference(decode(data), white) < 1


@pytest.mark.parametrize("order", [(1, 2, 4, 8), (8, 1), (1, 10)])
def test_a_pyramid_or_a_thumbnail_is_no_further_page(page, order):
    [only] = read_pages(Document("scan", bundled([shrunk(page, zoom, zoom) for zoom in order], "TIFF")))
    assert np.array_equal(only, page)


def test_another_page_at_half_the_resolution_is_a_page(page):
    other = cv2.resize(draw_page(0, 1, lines=4), (700, 400), interpolation=cv2.INTER_AREA)
    assert page_count(Document("scan", bundled([page, other], "TIFF"))) == 2


def test_a_page_that_hangs_from_its_thumbnail_is_read(page):
    images = [Image.fromarray(shrunk(page, 8, 8)), Image.fromarray(page)]
    images[1].encoderinfo = {"tiffinfo": {}}
    tags = {254: 1, 65000: 0}
    data = bytearray(encoded(images[0], "TIFF", save_all=True, append_images=images[1:], tiffinfo=tags))
    end = 10 + 12 * data[8]
    data[end - 12 : end + 4] = struct.pack("<HHI", 330, 4, 1) + data[end : end + 4] + bytes(4)
    [only] = read_pages(Document("scan", bytes(data)))
    assert np.array_equal(only, page)


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_each_page_of_a_long_tiff_is_reached_without_passing_the_others(monkeypatch, options):
    first, *others = (Image.new("L", (8, 8), level) for level in range(60))
    document = Document("fax", encoded(first, "TIFF", save_all=True, append_images=others, **options))
    directory, visits = TiffImagePlugin.ImageFileDirectory_v2, []
    real = directory.load
    monkeypatch.setattr(directory, "load", lambda *given: visits.append(real(*given)))
    assert [read_page(document, number)[0, 0] for number in range(1, 61)] == list(range(60))
    assert len(visits) < 6 * 60


def test_a_tiff_that_ends_before_its_last_page_is_refused(page):
    data = bundled([page] * 3, "TIFF")
    with pytest.raises(InktraceError, match="cut short"):
        page_count(Document("scan", data[: len(data) // 2]))


def pdf_of(page_entries, *others, catalogue=b""):
    """One page of 336 by 192 points. `others` are the objects from 4 on."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % catalogue,
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 336 192]%s>>" % page_entries,
        *others,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.7\n" + body + b"trailer<</Root 1 0 R>>\nstartxref\n0\n%%EOF"


def stream(entries, data):
    return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries, len(data), data)


def scan_pdf(filter, data):
    picture = b"/Subtype/Image/Width 1400/Height 800/BitsPerComponent 8/ColorSpace/DeviceGray/Filter/"
    drawing = stream(b"", b"336 0 0 192 0 0 cm /I Do")
    return pdf_of(
        b"/Contents 4 0 R/Resources<</XObject<</I 5 0 R>>>>", drawing, stream(picture + filter, data)
    )


@pytest.mark.parametrize("catalogue", [b"/AcroForm<</Fields[4 0 R]>>", b""])
def test_ink_in_a_form_field_is_drawn(catalogue):
    field = b"<</Type/Annot/Subtype/Widget/FT/Sig/T(s)/Rect[0 0 336 192]/AP<</N 5 0 R>>/F 4>>"
    ink = stream(b"/Subtype/Form/BBox[0 0 336 192]", b"6 w 0 48 m 336 48 l S")
    picture = decode(pdf_of(b"/Annots[4 0 R]", field, ink, catalogue=catalogue))
    assert (picture[600, 700], picture[200, 700]) == (0, 255)


@pytest.mark.parametrize("filter", [b"DCTDecode", b"JPXDecode", b"FlateDecode"])
def test_a_pdf_whose_scan_is_cut_short_is_refused(page, filter):
    formats = {b"DCTDecode": "JPEG", b"JPXDecode": "JPEG2000"}
    data = encoded(page, formats[filter]) if filter in formats else zlib.compress(page)[:-4]
    assert difference(decode(scan_pdf(filter, data)), page) < 3
    with pytest.raises(InktraceError, match="damaged or cut short"):
        decode(scan_pdf(filter, data[: len(data) // 2]))


def test_a_pdf_that_ends_within_a_later_addition_is_refused(page):
    with pytest.raises(InktraceError, match="damaged or cut short"):
        decode(encoded(page, "PDF") + b"\n9 0 obj\n<</Subtype/Ink")


@pytest.mark.parametrize("paper", [(842, 481), (421, 241), (100, 57)])
def test_a_scan_that_is_fitted_to_other_paper_keeps_its_pixels(page, paper):
    source, fitted = (
        pdfium.PdfDocument(scan_pdf(b"FlateDecode", zlib.compress(page))),
        pdfium.PdfDocument.new(),
    )
    form = source.page_as_xobject(0, fitted).as_pageobject()
    form.transform(pdfium.PdfMatrix().scale(paper[0] / 336, paper[1] / 192))
    sheet = fitted.new_page(*paper)
    sheet.insert_obj(form)
    sheet.gen_content()
    fitted.save(file := io.BytesIO())
    assert difference(decode(file.getvalue()), page) < 0.1


def test_a_fine_scan_in_a_pdf_is_halved_and_still_knows_its_size():
    document = Document("scan", encoded(Image.new("1", (4960, 7016), 1), "PDF", resolution=600))
    assert (read_page(document, 1).shape, shown_size(document, 1)) == ((3508, 2480), (4960, 7016))


def test_real_scanner_files(shared):
    folder = shared / "samples" / "scanner-files"

    def only(name):
        [grey] = read_pages(load(folder / name))
        return grey

    assert only("scan-fitted-to-a4.pdf").shape == only("scan-known.png").shape
    assert difference(only("scan-300x600.tif"), only("scan-fitted-to-a4.pdf")) < 0.5
    assert only("scan-48bit.jp2").mean() > 250
    for name in ("page-pyramid.tif", "page-thumbnail-first.tif"):
        assert difference(only(name), only("page-known.png")) < 0.5
    assert only("form-field.pdf").min() == 0
    assert only("empty-resolution-tag.tif").shape == (49, 60)
    with pytest.raises(InktraceError, match="damaged"):
        only("page-cut-short.pdf")
