"""All that lies on and around a page and is not its handwriting. Each function adds one kind to a scene."""

import cv2
import numpy as np
from numpy.random import Generator

from engine.arrays import Array
from engine.training.reader.compose import Compositor
from engine.training.reader.scene import PAPER, PRINT, Scene, clouds, lay, log_uniform, pick


def add_clutter(scene: Scene, compositor: Compositor, random: Generator, amount: float) -> None:
    """Each kind by its own chance, times `amount`."""
    through = 0.25 if scene.baselines else 0.5
    for kind, chance in ((_show_through, through), (_stamp, 0.14), (_facing_page, 0.13)):
        if random.random() < chance * amount:
            kind(scene, compositor, random)
    for plain, chance in ((_ruling, 0.8), (_stains, 0.2), (_specks, 0.2), (_picture, 0.06), (_desk, 0.16)):
        if random.random() < chance * amount:
            plain(scene, random)


def _ruling(scene: Scene, random: Generator) -> None:
    """Every pattern is a sum of outer products: of rules, or the spans between them, down and across."""
    side, size = scene.side, scene.sizes[0]
    axis = np.arange(side, dtype=np.float32)
    width = size * random.uniform(0.03, 0.16)

    def rules(places: Array, thick: float = width) -> Array:
        nearest = np.abs(axis[:, None] - places).min(axis=1, initial=side)
        return np.asarray((max(thick, 1) / 2 + 0.5 - nearest).clip(0, 1) * min(thick, 1), np.float32)

    def every(step: float) -> Array:
        return np.arange(-random.uniform(0, step), side + step, max(step, 2))

    def spans(starts: Array, length: float) -> Array:
        return rules(starts + length / 2, length)

    pitch = size * log_uniform(random, 1.2, 5)
    followed = len(scene.baselines) > 0 and random.random() < 0.75
    rows = np.array(scene.baselines) + random.uniform(-0.35, 0.5) * size if followed else every(pitch)
    across = spans(random.uniform(-0.5, 0.5, 1) * side, side) if random.random() < 0.4 else np.ones_like(axis)
    pattern = pick(
        random, ("solid", "solid", "dotted", "dotted", "squared", "dots", "boxes", "boxes", "comb", "table")
    )
    if not scene.baselines and random.random() < 0.3:  # Dots, as they look once the reader has zoomed in.
        dot = random.uniform(2, 12)
        dots = np.outer(
            rules(every(dot * random.uniform(4, 22)), dot), rules(every(dot * random.uniform(1.6, 4)), dot)
        )
        cover = (2.5 * cv2.GaussianBlur(dots, (0, 0), dot / 4) - 0.75).clip(0, 1)
    elif pattern == "solid":
        margins = random.uniform(0, side, random.integers(3))
        cover = np.maximum(np.outer(rules(rows), across), rules(margins))
    elif pattern == "dotted":
        step = size * log_uniform(random, 0.15, 0.9)
        dash = width * 1.3 if random.random() < 0.6 else step * random.uniform(0.4, 0.8)
        cover = np.outer(rules(rows, 1.3 * width), across * rules(every(max(step, 1.6 * dash)), dash))
    elif pattern == "squared":
        step = size * log_uniform(random, 0.5, 2.5)
        cover = np.maximum(rules(every(step))[:, None], rules(every(step * pick(random, (1, 1, 4)))))
    elif pattern == "dots":
        step, dot = size * log_uniform(random, 0.6, 2.5), size * log_uniform(random, 0.06, 0.25)
        cover = np.outer(rules(every(step), dot), rules(every(step), dot))
    elif pattern == "table":
        columns = rules(random.uniform(0, side, random.integers(1, 7)), width * random.uniform(1, 2))
        cover = np.maximum(rules(rows)[:, None], columns)
    else:
        tall = size * (random.uniform(1.3, 3) if pattern == "boxes" else random.uniform(0.3, 1))
        rows = rows if followed else every(tall * random.uniform(1.1, 2.5) + size)
        step = size * random.uniform(1, 3)
        lefts, wide = every(step), step * pick(random, (1, 1, 0.8))
        edges = np.concatenate([rows, rows - tall]) if pattern == "boxes" else rows
        walls = np.outer(spans(rows - tall, tall), rules(np.concatenate([lefts, lefts + wide])))
        cover = np.maximum(walls, np.outer(rules(edges), spans(lefts, wide + 1))) * across
    if random.random() < 0.5:
        cover = _turned(cover, random.normal(0, 1.5))
    if random.random() < 0.25:
        cover = cover * (0.8 + 0.4 * clouds(random, cover.shape, log_uniform(random, 2, 40))).clip(0, 1)
    scene.mark(cover, random.uniform(0.15, 1) ** 0.6)
    np.maximum(scene.other, np.minimum(2 * cover, 1), out=scene.other)


def _show_through(scene: Scene, compositor: Compositor, random: Generator) -> None:
    size = min(scene.sizes[0], 26) * random.uniform(0.7, 1.3)
    back = compositor.block(scene.side, size, random, printed=random.random() < 0.2)[:, ::-1]
    back = cv2.GaussianBlur(back, (0, 0), max(0.4, size * log_uniform(random, 0.025, 0.11)))
    scene.grey *= 1 - back * scene.strength * random.uniform(0.08, 0.55)
    np.maximum(scene.other, np.minimum(2 * back, 1), out=scene.other)


def _stamp(scene: Scene, compositor: Compositor, random: Generator) -> None:
    """Print in a frame, or around a ring, unevenly inked and at any angle."""
    side = 192
    text = compositor.block(side, random.uniform(10, 22), random, printed=True)
    stamp, pen = np.zeros_like(text), int(random.integers(2, 6))
    if random.random() < 0.6:
        inner = int(random.uniform(50, 76))
        radius = np.hypot(*(np.indices(text.shape) - side / 2))
        ring = cv2.warpPolar(np.tile(text.T, (3, 1)), text.shape, (96, 96), side, cv2.WARP_INVERSE_MAP)
        heart = (
            text if random.random() < 0.6 else (np.abs(clouds(random, text.shape, 9)) < 0.3) * np.float32(1)
        )
        stamp = np.where(
            radius < inner - 6, heart, ring * ((radius > inner) & (radius < 88)) * random.integers(2)
        )
        stamp = stamp.astype(np.float32)
        for reach in (inner, 90):
            cv2.circle(stamp, (96, 96), reach, 1, pen)
    else:
        half = int(random.uniform(18, 50))
        stamp[96 - half : 96 + half, 22:170] = text[96 - half : 96 + half, 22:170]
        cv2.rectangle(stamp, (18, 92 - half), (174, 100 + half), 1, pen)
    stamp = _turned(stamp, random.normal(0, 25)) * (0.8 + 0.35 * clouds(random, stamp.shape, 12)).clip(0, 1)
    wide = round(scene.sizes[0] * random.uniform(4, 12))
    stamp = cv2.resize(stamp, (wide, round(wide * pick(random, (1, 1, 0.65)))), interpolation=cv2.INTER_AREA)
    cover = np.zeros_like(scene.grey)
    lay(cover, stamp, *(random.integers(scene.side, size=2) - wide // 2))
    scene.mark(cover, random.uniform(0.3, 0.95))
    scene.lines[(cv2.blur(cover, (9, 9)) > 0.05) & (scene.lines == PAPER)] = PAPER | PRINT


def _facing_page(scene: Scene, compositor: Compositor, random: Generator) -> None:
    """A gutter near the picture's edge, and past it the ends of another page's lines, cut by that edge."""
    side, size = scene.side, scene.sizes[0]
    edge = int(random.uniform(0.05, 0.25) * side)
    gutter = edge + min(random.uniform(2, 7) * size, 0.55 * side)
    x = np.arange(side, dtype=np.float32)[:: pick(random, (1, -1))] + np.zeros((side, 1), np.float32)
    scene.cover(x < gutter + random.uniform(0.3, 3) * size, float(np.median(scene.grey[::8, ::8])))
    ragged = gutter - size * (random.uniform(0.2, 2) + 0.6 * np.abs(clouds(random, (side, 1), 2 * size)))
    scene.mark(compositor.block(side, size, random) * (x < ragged), scene.strength)
    fold = np.exp(-np.square((x[0] - gutter) / (size * log_uniform(random, 0.25, 1.5))))
    scene.grey *= 1 - random.uniform(0.25, 0.9) * fold
    scene.beyond[x < edge] = 1


def _stains(scene: Scene, random: Generator) -> None:
    """Damp with its tide line, or a shadow with a soft or a hard edge."""
    field = clouds(random, scene.grey.shape, log_uniform(random, 25, 300)) - random.uniform(0, 1.2)
    scene.grey *= 1 - random.uniform(0.05, 0.5) * (field * log_uniform(random, 1, 60)).clip(0, 1)
    if random.random() < 0.4:
        scene.mark((1 - np.abs(field) * log_uniform(random, 15, 80)).clip(0, 1), random.uniform(0.05, 0.3))


def _specks(scene: Scene, random: Generator) -> None:
    """Dust and toner, and now and then a punched hole or a crease."""
    cover = np.zeros_like(scene.lines)
    spots = random.integers(scene.side, size=(int(log_uniform(random, 3, 900)), 2))
    cover[spots[:, 0], spots[:, 1]] = random.integers(80, 256, len(spots))
    for spot in spots[:8]:
        cv2.circle(
            cover, tuple(spot), int(log_uniform(random, 0.04, 0.2) * scene.sizes[0]), 255, -1, cv2.LINE_AA
        )
    if random.random() < 0.3:
        cv2.line(cover, tuple(spots[0] * (1, 0)), (int(spots[1, 0]), scene.side), 150, 1, cv2.LINE_AA)
    scene.mark(cover / np.float32(255), random.uniform(0.4, 1))
    if random.random() < 0.4:
        hole = cv2.circle(
            np.zeros_like(cover), tuple(spots[2]), int(random.uniform(0.4, 1.1) * scene.sizes[0]), 1, -1
        )
        scene.cover(hole > 0, random.uniform(0, 0.7))


def _picture(scene: Scene, random: Generator) -> None:
    """A photograph, a logo or a bar code."""
    left, top = map(int, random.integers(-20, scene.side, 2))
    where = np.zeros_like(scene.lines)
    lay(
        where, np.ones([int(side * scene.sizes[0]) for side in random.uniform(2, 12, 2)], np.uint8), left, top
    )
    scene.cover(where > 0, _texture(scene.side, random))


def _desk(scene: Scene, random: Generator) -> None:
    """The sheet ends, and on the desk there may be a ruler and a colour chart."""
    side, size = scene.side, scene.sizes[0]
    angle = 90 * random.integers(4) + random.normal(0, 6)
    y, x = np.indices((side, side), np.float32) - side / 2
    cos, sin = np.float32(np.cos(np.radians(angle))), np.float32(np.sin(np.radians(angle)))
    out, along = x * cos + y * sin - random.uniform(-0.1, 0.45) * side, y * cos - x * sin
    scene.cover(out > 0, _texture(side, random))
    if random.random() < 0.35:
        out, step = out / size - random.uniform(0.3, 2), size * random.uniform(0.2, 0.6)
        ticks = (along % step < 0.3 * step) & (out < 0.7 + 0.6 * (along % (5 * step) < step))
        chart = random.random(32, np.float32)[(along // (2.5 * size)).astype(int) % 32]
        scene.cover((out > 0) & (out < 3), chart if random.random() < 0.4 else 0.9 - np.float32(0.8) * ticks)


def _texture(side: int, random: Generator) -> Array:
    """Wood, cloth, stone, blots or a plain ground."""
    stretch = pick(random, (1, 1, 8, 40))
    field = clouds(random, (side, max(2, side // stretch)), log_uniform(random, 1.2, 30))
    field = _turned(cv2.resize(field, (side, side)), random.uniform(0, 180) * random.integers(2))
    field = np.sign(field) if random.random() < 0.2 else field
    return np.asarray((random.uniform(0, 0.9) + log_uniform(random, 0.01, 0.4) * field).clip(0, 1))


def _turned(layer: Array, degrees: float) -> Array:
    turn = cv2.getRotationMatrix2D((len(layer) / 2, len(layer) / 2), degrees, 1)
    return cv2.warpAffine(layer, turn, layer.shape[::-1], borderMode=cv2.BORDER_REFLECT)
