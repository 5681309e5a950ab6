"""Prepared writing and its embeddings as bytes, for the store, which does not look inside."""

import json
import zlib
from collections.abc import Sequence

import cv2
import numpy as np
from safetensors import numpy as safetensors

from engine.arrays import Array, Ink
from engine.ink.read import decode
from engine.ink.writing import Word, Writing
from engine.scoring.embeddings import EMBEDDING


def pack_inks(inks: Sequence[Ink]) -> bytes:
    """Losslessly, and with no pickle."""
    tensors = {str(index): np.ascontiguousarray(ink) for index, ink in enumerate(inks)}
    return zlib.compress(safetensors.save(tensors), level=1)


def unpack_inks(data: bytes, most: int = 0) -> list[Ink]:
    """What would unpack to more than `most` bytes fails to load. 0 sets no limit."""
    tensors = safetensors.load(zlib.decompressobj().decompress(data, most))
    return [tensors[str(index)] for index in range(len(tensors))]


def pack_vectors(vectors: Array) -> bytes:
    """A row of numbers for each word, whichever model made them."""
    return safetensors.save({"vectors": np.ascontiguousarray(vectors).view("<f4").reshape(len(vectors), -1)})


def unpack_vectors(data: bytes) -> Array:
    """(words,) of `EMBEDDING`. What another model made raises ValueError, as does damage."""
    rows = safetensors.load(data)["vectors"]
    if (
        rows.dtype != np.float32
        or rows.shape[1:] != (EMBEDDING.itemsize // 4,)
        or not np.isfinite(rows).all()
    ):
        raise ValueError("not embeddings")
    return rows.view(EMBEDDING)[:, 0]


def pack_writings(writings: Sequence[Writing]) -> bytes:
    """The words losslessly. The pictures are only ever shown, so they become JPEGs."""
    layout = [
        [one.kind, [[list(map(int, word.box)), int(word.line)] for word in one.words]] for one in writings
    ]
    return pack_inks(
        [
            np.frombuffer(json.dumps(layout).encode(), np.uint8),
            *(cv2.imencode(".jpg", one.image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1] for one in writings),
            *(word.ink for one in writings for word in one.words),
        ]
    )


def unpack_writings(data: bytes) -> list[Writing]:
    parts = iter(unpack_inks(data))
    layout = json.loads(next(parts).tobytes())
    images = [decode(next(parts).tobytes()) for _ in layout]
    return [
        Writing(image, tuple(Word(tuple(box), line, next(parts)) for box, line in words), kind)
        for image, (kind, words) in zip(images, layout, strict=True)
    ]
