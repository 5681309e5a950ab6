"""Zips, within limits. Members are read into memory, so none is ever written anywhere."""

import io
import os
import re
import zipfile
from contextlib import suppress
from pathlib import Path

from engine.errors import InktraceError
from engine.ink.read import MAX_BYTES, Document, check_size

MAX_ENTRIES = 200_000  # IAM, the largest set that users bring, has 115,320 words.
MAX_UNPACKED = 20_000_000_000
# Scans shrink to about a tenth, and a clean bitmap of one word to a hundredth; zeros to a thousandth.
MAX_EXPANSION = 500

_ENCRYPTED, _UTF8_NAME, _AES = 0x1, 0x800, 99  # PKWARE's APPNOTE, sections 4.4.4 and 4.4.5.
_LATIN_CODE_PAGES = ("cp437", "cp850", "cp852", "cp857")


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


def unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int = MAX_BYTES) -> bytes:
    """One member's bytes, within the limit on a file's size."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, _AES):
        # Python unpacks the other methods without a bound, or not at all.
        raise InktraceError("the zip is packed in a way that can't be read; unpack it first")
    if member.flag_bits & _ENCRYPTED:
        raise InktraceError("the zip needs a password; unpack it first")
    check_size(member.file_size, limit)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size)  # The size that was checked, whatever the stream really holds.
    except Exception as error:  # zipfile and zlib raise half a dozen kinds of error on damage.
        raise InktraceError("this part of the zip is damaged") from error


def member_name(member: zipfile.ZipInfo) -> str:
    """Bytes whose meaning can't be known are escaped as lone surrogates, as in the names of files on disk."""
    name = member.filename
    # `zipfile` has taken a name that differs from the header's from a Unicode Path field.
    if name.isascii() or member.flag_bits & _UTF8_NAME or name != member.orig_filename.replace(os.sep, "/"):
        return name
    raw = name.encode("cp437")
    with suppress(UnicodeError):  # macOS writes UTF-8 without setting the flag.
        return raw.decode()
    # Windows writes its own code page, and does not say which. Müller is the same in every Latin one.
    agreed = len({raw.decode(page, "replace") for page in _LATIN_CODE_PAGES}) == 1
    words = re.findall(rb"[A-Za-z\x80-\xff]+", raw)
    latin = all(len(word) >= 3 * sum(byte > 127 for byte in word) for word in words)
    return name if agreed and latin else raw.decode("ascii", "surrogateescape")
