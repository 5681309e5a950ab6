"""What happens to a page on its way to us: ruling, a desk, a shadow, a crooked scanner."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont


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


SENTENCES = (
    "Please write your full answer in the space below.",
    "Use a black pen, and keep within the margins.",
    "Forms that are not signed will be sent back to you.",
)


def typeset(width, size=44, lines=SENTENCES):
    """Printed lines, in Pillow's own font, which the reader was not trained on."""
    sheet = Image.new("L", (width, int(1.5 * size * len(lines)) + 2 * size), 250)
    ImageDraw.Draw(sheet).multiline_text(
        (2 * size, size), "\n".join(lines), 30, ImageFont.load_default(size), spacing=size // 2
    )
    return np.array(sheet)


def under_a_heading(page):
    return np.vstack([typeset(page.shape[1]), page])


def dotted(page, pitch=85, grid=False):
    dots = np.full_like(page, 255)
    for y in range(55, len(page), pitch):
        for x in range(30, page.shape[1], pitch // 2 if grid else 14):
            cv2.circle(dots, (x, y), 2 + grid, 70, cv2.FILLED)
    return np.minimum(page, dots)


def boxed(page, side=110):
    boxes = np.full_like(page, 255)
    for y in range(150, len(page) - side, 170):
        for x in range(60, page.shape[1] - side, side):
            cv2.rectangle(boxes, (x, y), (x + side, y + side), 60, 2)
    return np.minimum(page, boxes)


def showing_through(page, back):
    back = cv2.GaussianBlur(np.roll(cv2.resize(back, page.shape[::-1]), 70, axis=0)[:, ::-1], (0, 0), 2.5)
    return (page * (0.75 + 0.25 * back / back.max())).astype(np.uint8)


def stamped(page):
    stamp = np.full_like(page, 255)
    x, y = page.shape[1] - 260, len(page) - 180
    for radius in (165, 130):
        cv2.circle(stamp, (x, y), radius, 110, 5)
    cv2.putText(stamp, "PAID", (x - 80, y + 22), cv2.FONT_HERSHEY_SIMPLEX, 2.2, 110, 6)
    return np.minimum(page, stamp)


def beside_a_facing_page(page, other):
    ends = cv2.resize(other, page.shape[::-1])[:, -400:-250]
    fold = 250 - 190 * np.exp(-np.square(np.arange(-60, 60) / 25))
    return np.hstack([ends, np.tile(fold.astype(np.uint8), (len(page), 1)), page])
