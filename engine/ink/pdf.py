"""The pages of a PDF as pictures."""

import math
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import pypdfium2 as pdfium

from engine.arrays import Grey
from engine.errors import InktraceError

# The resolution of the handwriting that the models learn from. A PDF's unit is 1/72 inch.
_SCALE = 300 / 72
# An A3 page at that resolution. Larger pages are drawn smaller.
_MOST_PIXELS = 3508 * 4961
_DAMAGED = "the PDF is damaged or cut short"
# PDFium is not thread-safe, even across documents.
_pdfium = threading.Lock()


def count_pages(data: bytes) -> int:
    with _opened(data) as pdf:
        return len(pdf)


def draw_page(data: bytes, number: int, max_pixels: int) -> Grey:
    """One page, counted from 1, with its rotation, its pen annotations and its form fields."""
    with _opened(data) as pdf:
        page = _page(pdf, number)
        for picture in _pictures(page):
            if math.prod(picture.get_px_size()) > max_pixels:
                raise InktraceError(f"holds a picture of more than {max_pixels / 1e6:.0f} megapixels")
            if _is_cut_short(picture):
                raise InktraceError(_DAMAGED)
        columns, rows = _size(page)
        # By a whole number, which blurs a scan least.
        divisor = math.ceil(math.sqrt(columns * rows / _MOST_PIXELS))
        return _render(page, max(columns // divisor, 1), max(rows // divisor, 1))


def shown_size(data: bytes, number: int) -> tuple[int, int]:
    with _opened(data) as pdf:
        return _size(_page(pdf, number))


def _page(pdf: pdfium.PdfDocument, number: int) -> pdfium.PdfPage:
    if not 1 <= number <= len(pdf):
        raise InktraceError(f"there is no page {number}")
    return pdf[number - 1]


def _pictures(page: pdfium.PdfPage) -> list[pdfium.PdfImage]:
    return list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))


def _size(page: pdfium.PdfPage) -> tuple[int, int]:
    """(columns, rows). A scan keeps its own pixels, since the paper that a PDF claims is often made up."""
    width, height = page.get_size()
    across = down = _SCALE
    if len(pictures := _pictures(page)) == 1:
        matrix, (columns, rows) = _placement(pictures[0]), pictures[0].get_px_size()
        wide, tall = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        if wide * tall > width * height / 2 and columns * rows > 1e6:
            across, down = columns / wide, rows / tall
            if (abs(matrix.b) > abs(matrix.a)) != (page.get_rotation() in (90, 270)):
                across, down = down, across
            if not math.isclose(across, down, rel_tol=0.02):  # As a fax's pixels, which are not square.
                across = down = max(across, down)
    return max(round(width * across), 1), max(round(height * down), 1)


def _placement(thing: pdfium.PdfObject) -> pdfium.PdfMatrix:
    """Onto the page. An object's own matrix leads only as far as the Form XObject that holds it."""
    return thing.get_matrix().multiply(_placement(thing.container)) if thing.container else thing.get_matrix()


def _is_cut_short(picture: pdfium.PdfImage) -> bool:
    """PDFium draws what it can of such a picture, and says nothing."""
    filters = picture.get_filters()
    if filters[-1:] in (["DCTDecode"], ["JPXDecode"]):
        data = bytes(picture.get_data(decode_simple=True))
        last_scan = data.rfind(b"\xff\xda") if filters[-1] == "DCTDecode" else 0
        return data.rfind(b"\xff\xd9") <= last_scan  # The marker that ends both kinds.
    if filters != ["FlateDecode"]:
        return False
    # Without zlib's header and checksum, which some programs leave out.
    stream, data = zlib.decompressobj(-zlib.MAX_WBITS), bytes(picture.get_data())
    most = 9 * math.prod(picture.get_px_size()) + 1000
    with suppress(zlib.error):
        for start in range(2, len(data), 8192):
            if (most := most - len(stream.decompress(data[start : start + 8192]))) < 0 or stream.eof:
                return False
    return True


def _render(page: pdfium.PdfPage, columns: int, rows: int) -> Grey:
    """`page.render` may round a scan up by one pixel, and so blur all of it. This stays just inside."""
    width, height = page.get_size()
    matrix = pdfium.PdfMatrix().scale((columns - 0.02) / width, (rows - 0.02) / height).translate(0.01, 0.01)
    bitmap = pdfium.PdfBitmap.new_native(columns, rows, pdfium.raw.FPDFBitmap_Gray)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, columns, rows)
    frame = pdfium.raw.FS_RECTF(0, 0, columns, rows)
    pdfium.raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix.to_raw(), frame, pdfium.raw.FPDF_ANNOT)
    if page.formenv:  # A signature is often a form field.
        pdfium.raw.FPDF_FFLDraw(page.formenv, bitmap, page, 0, 0, columns, rows, 0, pdfium.raw.FPDF_ANNOT)
    return np.array(bitmap.to_numpy()).reshape(rows, columns)


class _WithForms(pdfium.PdfDocument):  # type: ignore[misc]
    def get_formtype(self) -> int:
        """Merging PDFs loses the list of their fields and keeps the fields, which viewers still draw."""
        return int(pdfium.raw.FORMTYPE_ACRO_FORM)


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    # Opened anew for each page, because PDFium keeps every picture that it has decoded until then.
    if data.rfind(b"startxref") < data.rfind(b" 0 obj"):
        raise InktraceError(_DAMAGED)  # PDFium would make do, and show the missing pages blank.
    try:
        with _pdfium, _WithForms(data) as pdf:
            pdf.init_forms()
            yield pdf
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise InktraceError("the PDF needs a password; save a copy without one") from error
        raise InktraceError(_DAMAGED) from error
