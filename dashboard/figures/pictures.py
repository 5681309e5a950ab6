"""Pictures on their way to the browser."""

import base64

import cv2

from engine.arrays import Array


def data_url(picture: Array, longest: int = 1400) -> str:
    """A grey or RGB picture, shrunk to fit, as a URL that holds it: no other visitor can fetch that."""
    scale = longest / max(picture.shape[:2])
    if scale < 1:
        size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    _, encoded = cv2.imencode(
        ".jpg", picture[..., ::-1] if picture.ndim == 3 else picture, [cv2.IMWRITE_JPEG_QUALITY, 88]
    )
    return "data:image/jpeg;base64," + base64.b64encode(encoded.tobytes()).decode()
