"""Past a limit, a file is refused before it takes memory or time. Below it, real scans are read."""

import struct
import time
import zipfile
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

from engine.errors import InktraceError
from engine.ink.files import list_files
from engine.ink.read import MAX_BYTES, MAX_PAGES, read_pages
from engine.ink.zips import MAX_ENTRIES
from tests.apart import apart, linux_only
from tests.drawn import encoded, zipped

pytestmark = linux_only


def read_within(path, megabytes):
    """The first page's shape or the refusal, given this much memory and one second of processor time more."""
    import resource

    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + megabytes * 2**20,) * 2)
    start = time.process_time()
    try:
        return next(read_pages(list_files(path)[0].read())).shape
    except InktraceError as error:
        assert time.process_time() - start < 1
        return str(error)


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)


def huge_picture(path):
    path.write_bytes(encoded(Image.new("1", (12_000, 12_000))))


def huge_picture_in_a_pdf(path):
    data = encoded(Image.new("L", (1000, 1000)), "PDF")
    path.write_bytes(data.replace(b"/Width 1000", b"/Width 99999").replace(b"/Height 1000", b"/Height 9999"))


def long_pdf(path):
    with pypdfium2.PdfDocument.new() as pdf:
        for _ in range(MAX_PAGES + 1):
            pdf.new_page(9, 9)
        pdf.save(path)


def long_tiff(path):
    tags = b"".join(struct.pack("<HHII", tag, 4, 1, 1) for tag in (256, 257, 262, 273, 279))
    size = len(tags) + 6
    pages = (b"\5\0" + tags + struct.pack("<I", 8 + size * number) for number in range(1, 50 * MAX_PAGES))
    path.write_bytes(b"II*\0\x08\0\0\0" + b"".join(pages) + b"\5\0" + tags + bytes(4))


def zip_of_zeros(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("a.png", "w") as member:
        for _ in range(110):
            member.write(bytes(1_000_000))


def zip_that_understates_its_size(path):
    zip_of_zeros(path)
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 110_000_000), struct.pack("<I", 1000)))


def bzip2_zip_that_understates_its_size(path):
    data = zipped({"a.png": bytes(70_000_000)}, zipfile.ZIP_BZIP2)
    path.write_bytes(data.replace(struct.pack("<I", 70_000_000), struct.pack("<I", 1000)))


def crowded_zip(path):
    data = zipped({"a.png": ""})
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    index = data[start:end] * (10 * MAX_ENTRIES)
    path.write_bytes(
        data[:start] + index + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 1, 1, len(index), start, 0)
    )


@pytest.mark.parametrize(
    ("make", "suffix", "cause"),
    [
        (huge_file, ".tif", "the limit is 500 MB"),
        (huge_picture, ".png", "more than 120 megapixels"),
        (huge_picture_in_a_pdf, ".pdf", "more than 120 megapixels"),
        (long_pdf, ".pdf", "more than 2,000 pages"),
        (long_tiff, ".tif", "more than 2,000 pages"),
        (zip_of_zeros, ".zip", "unpacks to 110 MB"),
        (zip_that_understates_its_size, ".zip", "damaged"),
        (bzip2_zip_that_understates_its_size, ".zip", "unpack it first"),
        (crowded_zip, ".zip", "more than 200,000 entries"),
    ],
)
def test_past_a_limit_a_file_is_refused_in_little_memory(tmp_path, make, suffix, cause):
    path = tmp_path / f"big{suffix}"
    make(path)
    message = apart(read_within, path, 60)
    assert str(path) in message and cause in message


@pytest.mark.parametrize(("size", "format"), [((7016, 9921), "TIFF"), ((8160, 6144), "JPEG")])
def test_an_a3_scan_at_600_dpi_and_a_50_megapixel_photo_are_read(tmp_path, size, format):
    options = {"compression": "packbits"} if format == "TIFF" else {}
    Image.new("RGB", size, "ivory").save(tmp_path / "scan", format, **options)
    assert apart(read_within, tmp_path / "scan", 1000) == size[::-1]
