"""What happens to a page on its way to us: ruling, a desk, a shadow, a crooked scanner."""

import cv2
import numpy as np


def ruled(page, shade=170, squares=False, pitch=85):
    rules = np.full_like(page, 255)
    for row in range(3):
        rules[40 + row :: pitch] = shade
        rules[:, 60 + row :: pitch if squares else page.shape[1]] = shade
    return np.minimum(page, rules)


def tilted(page, degrees):
    height, width = page.shape
    side = int(np.hypot(height, width))
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    warp[:, 2] += (side - width) / 2, (side - height) / 2
    return cv2.warpAffine(page, warp, (side, side), borderValue=int(np.median(page)))


def scaled(page, zoom):
    return cv2.resize(
        page, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    )


def on_a_desk(page, shade=60, grain=0, seed=0):
    """Seen from an angle, on a desk whose wood has this much grain."""
    random = np.random.default_rng(seed)
    height, width = page.shape
    size = int(1.3 * width), int(1.3 * height)
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    seen = corners + (0.15 + random.uniform(-0.06, 0.06, (4, 2))) * (width, height)
    warp = cv2.getPerspectiveTransform(corners, np.float32(seen))
    desk = cv2.resize(random.normal(shade, grain, (size[1] // 6, 12)), size).clip(0, 255).astype(np.uint8)
    return cv2.warpPerspective(page, warp, size, dst=desk, borderMode=cv2.BORDER_TRANSPARENT)


def shadowed(page, hard=False):
    height, width = page.shape
    across = (
        np.linspace(0, 1, width, dtype=np.float32) + np.linspace(0, 0.3, height, dtype=np.float32)[:, None]
    )
    light = 0.5 + 0.45 * np.clip((across - 0.6) * 60, 0, 1) if hard else 0.35 + 0.45 * across
    return (page * light).astype(np.uint8)


def photographed(page, noise=4, seed=0):
    grain = noise * np.random.default_rng(seed).standard_normal(page.shape, np.float32)
    picture = (cv2.GaussianBlur(page, (0, 0), 0.8) * np.float32(0.85) + grain).clip(0, 255).astype(np.uint8)
    return cv2.imdecode(
        cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1], cv2.IMREAD_GRAYSCALE
    )


def speckled(page, count=25, seed=0):
    random = np.random.default_rng(seed)
    page = page.copy()
    for x, y in random.uniform(0, page.shape[::-1], (count, 2)).astype(int).tolist():
        cv2.circle(page, (x, y), int(random.integers(1, 4)), 40, cv2.FILLED)
    return page


def on_a_sheet(word, height=1200, width=1600):
    sheet = np.full((height, width), np.median(word), np.uint8)
    top, left = (height - word.shape[0]) // 3, (width - word.shape[1]) // 2
    sheet[top : top + word.shape[0], left : left + word.shape[1]] = word
    return sheet
