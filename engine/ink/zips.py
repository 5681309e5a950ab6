"""Zips, within limits. Members are read into memory, so none is ever written anywhere."""

import io
import zipfile
from contextlib import suppress
from pathlib import Path

from engine.errors import InktraceError
from engine.ink.read import Document, check_size

MAX_ENTRIES = 200_000  # IAM, the largest set that users bring, has 115,320 words.
MAX_UNPACKED = 20_000_000_000
# Scans shrink to about a tenth, and a clean bitmap of one word to a hundredth; zeros to a thousandth.
MAX_EXPANSION = 500

_ENCRYPTED, _UTF8_NAME, _AES = 0x1, 0x800, 99  # PKWARE's APPNOTE, sections 4.4.4 and 4.4.5.


def open_zip(archive: Path | Document) -> zipfile.ZipFile:
    """A zip on disk or in memory, if it is within the limits."""
    too_many = InktraceError(f"the zip has more than {MAX_ENTRIES:,} entries; split it")
    try:
        if _index_is_too_long(archive):
            raise too_many
        opened = zipfile.ZipFile(archive if isinstance(archive, Path) else io.BytesIO(archive.data))
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InktraceError(str(error.strerror).lower()) from error
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InktraceError("not a zip, or one that is damaged or cut short") from error
    members = opened.infolist()
    if len(members) > MAX_ENTRIES:
        raise too_many
    packed = archive.stat().st_size if isinstance(archive, Path) else len(archive.data)
    unpacked = sum(member.file_size for member in members)
    if unpacked > min(MAX_UNPACKED, max(MAX_EXPANSION * packed, 100_000_000)):
        raise InktraceError(
            f"the zip unpacks to {unpacked / 1e6:,.0f} MB, and the limit is {MAX_UNPACKED / 1e9:.0f} GB "
            f"or {MAX_EXPANSION} times its own size"
        )
    return opened


def _index_is_too_long(archive: Path | Document) -> bool:
    """From the zip's last record. `zipfile` has no public way to ask before it reads the whole index."""
    with archive.open("rb") if isinstance(archive, Path) else io.BytesIO(archive.data) as file:
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
    entries, size = end[4:6] if end else (0, 0)
    return bool(entries > MAX_ENTRIES or size > 250 * MAX_ENTRIES)


def unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """One member's bytes, within the limit on a file's size."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, _AES):
        # Python unpacks the other methods without a bound, or not at all.
        raise InktraceError("the zip is packed in a way that can't be read; unpack it first")
    if member.flag_bits & _ENCRYPTED:
        raise InktraceError("the zip needs a password; unpack it first")
    check_size(member.file_size)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)  # The size that was checked, whatever the stream really holds.
    except Exception as error:  # zipfile and zlib raise half a dozen kinds of error on damage.
        raise InktraceError("this part of the zip is damaged") from error


def member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without setting the flag.
            name = name.encode("cp437").decode()
    return name
