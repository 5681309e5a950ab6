"""The pages of a TIFF: found in one pass, each opened directly, and without their smaller copies."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import ExifTags, Image, TiffImagePlugin

from engine.ink.grey import to_grey

_Tag = ExifTags.Base
_REDUCED, _MASK = 0b001, 0b100  # NewSubfileType: TIFF 6.0, section 8.
_RESOLUTION = (_Tag.XResolution, _Tag.YResolution)


@dataclass(frozen=True)
class Frame:
    """One of the file's pictures. `offset` is that of its directory of tags."""

    offset: int
    size: tuple[int, int]
    subfile_type: int
    tiled: bool

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]


def is_tiff(data: bytes) -> bool:
    return data.startswith(tuple(TiffImagePlugin.PREFIXES))


def frames(data: bytes) -> Iterator[Frame]:
    """Each picture in the file's chain or, if that is a preview, the largest that hangs from it."""
    offset, seen = TiffImagePlugin.ImageFileDirectory_v2(_header(data)).next, set()
    while offset and offset not in seen:
        seen.add(offset)
        tags = _tags(data, offset)
        frame = _frame(tags, offset)
        if frame.subfile_type & _REDUCED:
            children = np.ravel(tags.get(_Tag.SubIFDs, ())).tolist()[:8]
            family = [frame, *(_frame(_tags(data, child), child) for child in children)]
            frame = max(family, key=lambda one: (not one.subfile_type & _MASK, one.pixels))
        yield frame
        offset = tags.next


def pages(data: bytes, found: list[Frame], max_pixels: int) -> list[Frame]:
    """The frames that are not masks, thumbnails or a pyramid's lower levels, whether marked so or not."""
    whole = [frame for frame in found if not frame.subfile_type & (_REDUCED | _MASK)]
    kept = whole[:1] or [max(found, key=lambda frame: frame.pixels)]
    for before, frame in pairwise(whole):
        small, large = sorted((before, frame), key=lambda one: one.pixels)
        if not _is_reduction(data, small, large, max_pixels):
            kept.append(frame)
        elif frame.pixels > kept[-1].pixels:
            kept[-1] = frame
    return kept


def open_frame(data: bytes, frame: Frame) -> Image.Image:
    """Read one frame's header. Pillow's own `seek` would pass through every frame before it."""
    header = _header(data)
    half = len(header) // 2
    pointer = frame.offset.to_bytes(half, "little" if header.startswith(b"II") else "big")
    return _Picture(_Reheaded(data, header[:half] + pointer))


def _is_reduction(data: bytes, small: Frame, large: Frame, max_pixels: int) -> bool:
    zoom = max(large.size) / max(small.size)
    if zoom < 1.9 or not np.allclose(np.divide(large.size, zoom), small.size, rtol=0, atol=2):
        return False
    if small.tiled and large.tiled:  # Scanners write strips. Tiles are for zooming, so spare the decoding.
        return True
    if large.pixels > max_pixels:
        return False
    # It may as well be another page, scanned more coarsely. A quarter size evens out ways of resampling.
    size = (max(small.size[0] // 4, 1), max(small.size[1] // 4, 1))
    first, second = (
        np.array(Image.fromarray(to_grey(open_frame(data, frame))).resize(size), np.float32)
        for frame in (small, large)
    )
    return bool((first - second).var() < 0.1 * (first.var() + second.var()))


def _header(data: bytes) -> bytes:
    return data[:16] if 43 in data[2:4] else data[:8]  # 43 marks a BigTIFF.


def _tags(data: bytes, offset: int) -> TiffImagePlugin.ImageFileDirectory_v2:
    tags, file = TiffImagePlugin.ImageFileDirectory_v2(_header(data)), io.BytesIO(data)
    file.seek(offset)
    tags.next = 0
    tags.load(file)
    return tags


def _frame(tags: TiffImagePlugin.ImageFileDirectory_v2, offset: int) -> Frame:
    size = int(tags[_Tag.ImageWidth]), int(tags[_Tag.ImageLength])
    return Frame(offset, size, int(tags.get(_Tag.NewSubfileType, 0)), _Tag.TileWidth in tags)


class _Reheaded(io.BytesIO):
    """A file with another header, without a copy of its other bytes."""

    def __init__(self, data: bytes, header: bytes) -> None:
        super().__init__(data)
        self._header = header

    def read(self, size: int | None = -1, /) -> bytes:
        start, data = self.tell(), super().read(size)
        own = self._header[start : start + len(data)]
        return own + data[len(own) :] if own else data


class _Picture(TiffImagePlugin.TiffImageFile):
    def _setup(self) -> None:
        """Pillow 13 refuses a whole picture for a resolution tag that holds no value."""
        for tag in _RESOLUTION:
            try:
                self.tag_v2.get(tag)
            except IndexError:
                del self.tag_v2[tag]
        super()._setup()
