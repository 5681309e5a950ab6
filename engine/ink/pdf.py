"""The pages of a PDF as pictures."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pypdfium2 as pdfium

from engine.arrays import Grey
from engine.errors import InktraceError

# The resolution of the handwriting that the models learn from. A PDF's unit is 1/72 inch.
_SCALE = 300 / 72
# An A3 page at that resolution. Larger pages are drawn smaller.
_MOST_PIXELS = 3508 * 4961
# PDFium is not thread-safe, even across documents.
_pdfium = threading.Lock()


def count_pages(data: bytes) -> int:
    with _opened(data) as pdf:
        return len(pdf)


def draw_page(data: bytes, index: int, max_pixels: int) -> Grey:
    """One page, counted from 0, with its rotation and its pen annotations."""
    with _opened(data) as pdf:
        page = pdf[index]
        width, height = page.get_size()
        scale = _SCALE
        pictures = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        for picture in pictures:
            pixels = math.prod(picture.get_px_size())
            if pixels > max_pixels:
                raise InktraceError(f"holds a picture of more than {max_pixels / 1e6:.0f} megapixels")
            left, bottom, right, top = picture.get_bounds()
            area = (right - left) * (top - bottom)
            if len(pictures) == 1 and area > 0.9 * width * height and pixels > 1e6:
                # A scan gains nothing from being enlarged, and many claim a page of one point per pixel.
                scale = min(scale, math.sqrt(pixels / area))
        scale = min(scale, math.sqrt(_MOST_PIXELS / (width * height)))
        return _render(page, max(round(width * scale), 1), max(round(height * scale), 1))


def _render(page: pdfium.PdfPage, columns: int, rows: int) -> Grey:
    """`page.render` may round a scan up by one pixel, and so blur all of it. This stays just inside."""
    width, height = page.get_size()
    matrix = pdfium.PdfMatrix().scale((columns - 0.02) / width, (rows - 0.02) / height).translate(0.01, 0.01)
    bitmap = pdfium.PdfBitmap.new_native(columns, rows, pdfium.raw.FPDFBitmap_Gray)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, columns, rows)
    frame = pdfium.raw.FS_RECTF(0, 0, columns, rows)
    pdfium.raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix.to_raw(), frame, pdfium.raw.FPDF_ANNOT)
    return np.array(bitmap.to_numpy()).reshape(rows, columns)


@contextmanager
def _opened(data: bytes) -> Iterator[pdfium.PdfDocument]:
    # Opened anew for each page, because PDFium keeps every picture that it has decoded until then.
    try:
        with _pdfium, pdfium.PdfDocument(data) as pdf:
            yield pdf
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise InktraceError("the PDF needs a password; save a copy without one") from error
        raise InktraceError("the PDF is damaged or cut short") from error
