"""Long lines of handwriting and of print, all of one size, from which pages are composed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pyarrow.parquet as pq
from fontTools.ttLib import TTFont
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from engine.arrays import Array, Ink
from engine.data import synthetic
from engine.data.catalogue import locate
from engine.errors import InktraceError
from engine.ink.canvas import rescale
from engine.ink.clean import lift_ink
from engine.ink.measures import writing_size
from engine.ink.read import decode
from engine.training.corpus import samples_for
from engine.training.reader.scene import STORED_SIZE, clouds, lay, log_uniform, pick

HEIGHT, LENGTH = 5 * STORED_SIZE, 50 * STORED_SIZE

# How many strips each set gives. Lines and clean pages are cut into words at their spaces.
WORD_SETS = {"iam-words": 500, "dhsd-words": 80, "ahawp-words": 200}
PAGE_SETS = {
    "iam-lines": 150,
    "quwi-lines": 120,
    "icdar2013-pages": 220,
    "icfhr-pages": 300,
    "hhd-pages": 300,
    "csafe-pages": 80,
}

# Each script's common letters, and its share of the print.
ALPHABETS = {
    "eeeeeetttttaaaaoooiiinnnssshhrrrddllcumwfgypbvk": 14,
    "ооооеееааииннттссррввллкмдпуяыьгзбчйхжшюц": 1.5,
    "αααοοιιεετσνηυρπκμλωδγχθφβ": 0.7,
    "اااللليييممووننهرتبكدعفسقحجشصطخ": 1.5,
    "יייוווההללממאארבתשנעכדחקפסגצ": 1,
    "".join(map(chr, [*range(0x915, 0x928), *range(0x92A, 0x931)])) + "ाािीेु": 0.7,
    "".join(map(chr, range(0x995, 0x9A9))) + "ািীে": 0.3,
    "".join(map(chr, range(0xE01, 0xE2F))): 0.3,
    "".join(
        bytes([row, cell]).decode("gb2312") for row in range(176, 215) for cell in range(161, 255, 6)
    ): 1.2,
}


@dataclass(frozen=True, eq=False)
class Strip:
    """`ink` is (HEIGHT, LENGTH), with the band along its middle. `words` is (n, 2): their starts and ends."""

    ink: Ink
    words: Array
    directed: bool = True


def hand_strips(fonts: Path, random: Generator) -> list[Strip]:
    """Training writers' words, and stand-ins for what the sets lack: other scripts, and the demo's hands."""
    strips = [_strip(words, random) for words in _real_words(random) if words]
    for number in range(150):
        texts = random.choice(synthetic.WORDS, 8)
        drawn = [synthetic.draw_word(number % synthetic.HANDS, str(text), number) for text in texts]
        strips.append(_strip([lift_ink(word) for word in drawn], random))
    strips += [_strip(words, random) for words in _tablet_words(random, 80)]
    strips += [_strip(words, random, directed=False) for words in _omniglot_words(random, 120)]
    for _ in range(160):
        alphabet = pick(random, [*list(ALPHABETS)[-4:], list(ALPHABETS)[-1], list(ALPHABETS)[-1]])
        font = pick(random, _fonts_for(fonts, alphabet))
        strips.append(_strip([_unsteady(word, random) for word in _typeset(font, alphabet, random)], random))
    return strips


def print_strips(fonts: Path, random: Generator, count: int = 1400) -> list[Strip]:
    shares = np.array(list(ALPHABETS.values()))
    strips = []
    for alphabet in random.choice(list(ALPHABETS), count, p=shares / shares.sum()):
        choices = _fonts_for(fonts, alphabet)
        typewriters = [font for font in choices if "Mono" in font.name or "cmunt" in font.name]
        typed = bool(typewriters) and random.random() < 0.2
        font = pick(random, typewriters if typed else choices)
        strips.append(_strip(_typeset(font, alphabet, random, typed), random, level=True))
    return strips


def _strip(words: Sequence[Ink], random: Generator, level: bool = False, directed: bool = True) -> Strip:
    """The words in a row. If `level`, their pictures are of one height and share a baseline already."""
    profiles = [word.sum(axis=1, dtype=np.float64) for word in words]
    profiles = [np.sum(profiles, axis=0)] * len(words) if level else profiles
    zoom = STORED_SIZE / float(np.median([writing_size(rows) for rows in profiles]))
    space = STORED_SIZE * (random.uniform(0.25, 0.8) if level else log_uniform(random, 0.25, 2))
    ink, spans, left = np.zeros((HEIGHT, LENGTH), np.uint8), [], 0
    while left < LENGTH:
        for index in map(int, random.permutation(len(words))):
            weights = np.square(profiles[index]) + 1e-9
            middle = zoom * (np.average(np.arange(len(weights)), weights=weights) + 0.5)
            word = rescale(words[index], zoom)
            lay(ink, word, left, round(HEIGHT / 2 - middle + (0 if level else random.normal(0, 1))))
            if left < LENGTH:
                spans.append((left, min(left + word.shape[1], LENGTH)))
            left += word.shape[1] + round(space * (1 if level else random.uniform(0.6, 1.4)))
    return Strip(ink, np.array(spans), directed)


def _real_words(random: Generator) -> Iterator[list[Ink]]:
    for name, count in (WORD_SETS | PAGE_SETS).items():
        by_writer = defaultdict(list)
        for sample in samples_for("training", name):
            by_writer[sample.writer].append(sample.image)
        for writer in np.resize(random.permutation(list(by_writer)), count):
            words = []
            for index in random.permutation(len(by_writer[writer]))[: 12 if name in WORD_SETS else 1]:
                with suppress(InktraceError):
                    grey = decode(by_writer[writer][index])
                    words += [lift_ink(grey)] if name in WORD_SETS else _pieces(lift_ink(grey))
            yield words


def _pieces(ink: Ink) -> list[Ink]:
    """The words of clean writing, roughly. Those that touch another line are too tall, and are left out."""
    mask = (ink > 64).view(np.uint8)
    stats = cv2.connectedComponentsWithStats(mask)[2][1:]
    tall = np.quantile(stats[:, 3], 0.5, weights=stats[:, 4], method="inverted_cdf")
    joined = cv2.dilate(mask, np.ones((int(tall / 5) | 1, int(tall / 2) | 1), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
    return [
        ink[y : y + height, x : x + width] * (labels[y : y + height, x : x + width] == label)
        for label, (x, y, width, height, _) in enumerate(stats)
        if label and 0.7 * tall < height < 2.3 * tall and width > 1.2 * tall
    ][:40]


def _tablet_words(random: Generator, count: int) -> Iterator[list[Ink]]:
    by_writer = defaultdict(list)
    for row in pq.read_table(locate("vnondb-strokes"), filters=[("unseen", "=", False)]).to_pylist():
        by_writer[row["writer"]].append([np.stack(xy, axis=1) for xy in zip(row["x"], row["y"], strict=True)])
    for writer in random.choice(list(by_writer), count):
        words = [pick(random, by_writer[writer]) for _ in range(12)]
        zoom = 110 / np.median([np.ptp(np.concatenate(word)[:, 1]) for word in words])
        pen, drawn = int(random.integers(3, 9)), []
        for strokes in words:
            points = np.concatenate(strokes)
            ink = np.zeros((np.ptp(points, axis=0)[::-1] * zoom + 2 * pen).astype(int), np.uint8)
            paths = [((stroke - points.min(axis=0)) * zoom + pen).astype(np.int32) for stroke in strokes]
            drawn.append(np.asarray(cv2.polylines(ink, paths, False, 255, pen, cv2.LINE_AA), np.uint8))
        yield drawn


def _omniglot_words(random: Generator, count: int) -> Iterator[list[Ink]]:
    """Runs of characters from one alphabet. Its evaluation alphabets test the atlas, so they stay out."""
    table = pq.read_table(locate("omniglot"), filters=[("split", "=", "background")])
    alphabets = table["alphabet"].to_numpy()
    for alphabet in random.choice(np.unique(alphabets), count):
        rows = random.choice(np.flatnonzero(alphabets == alphabet), (8, 4))
        yield [
            np.hstack([_trimmed(~decode(table["image"][row].as_py()), 3) for row in word]) for word in rows
        ]


@cache
def _fonts_for(folder: Path, alphabet: str) -> list[Path]:
    if fonts := [font for font, letters in _coverage(folder).items() if letters >= set(alphabet)]:
        return fonts
    raise InktraceError(
        f"No font under {folder} draws {alphabet[-5:]}. artifacts/reader/README.md lists the fonts."
    )


@cache
def _coverage(folder: Path) -> dict[Path, set[str]]:
    files = sorted(file for file in folder.rglob("*.[ot]t[fc]") if file.is_file())
    return {file: set(map(chr, TTFont(file, fontNumber=0, lazy=True).getBestCmap() or ())) for file in files}


def _typeset(path: Path, alphabet: str, random: Generator, typed: bool = False) -> list[Ink]:
    """Made-up words. A typewriter strikes each letter a little off, and with a force of its own."""
    font = ImageFont.truetype(path, 48)
    capitals, weight, words = random.random() < 0.15, int(typed and random.random() < 0.5), []
    for _ in range(10):
        text = "".join(
            alphabet[index] for index in random.integers(len(alphabet), size=random.integers(2, 10))
        )
        if alphabet.isascii():
            text = str(random.integers(10 ** len(text))) if random.random() < 0.08 else text
            text += pick(random, list(".,:;)?")) if random.random() < 0.2 else ""
        text = text.upper() if capitals else text.capitalize() if random.random() < 0.25 else text
        sheet = Image.new("L", (round(font.getlength(text)) + 40, 110))
        pen = ImageDraw.Draw(sheet)
        for place, part in enumerate(text if typed else [text]):
            spot = np.array([20 + font.getlength(text[:place]), 72]) + typed * random.normal(0, 0.9, 2)
            pen.text(
                (float(spot[0]), float(spot[1])),
                part,
                255 - typed * int(random.integers(110)),
                font,
                "ls",
                stroke_width=weight,
            )
        words.append(_trimmed(np.asarray(sheet)))
    return words


def _unsteady(word: Ink, random: Generator) -> Ink:
    """Print as a pen might copy it: bent within each letter, slanted, and in strokes of one width."""
    word = rescale(np.pad(word, ((0, 0), (14, 14))), 2)
    y, x = np.indices(word.shape, np.float32)
    bends = [4 * clouds(random, word.shape, 32) + 6 * clouds(random, word.shape, 90) for _ in range(2)]
    bent = cv2.remap(word, x + bends[0] + 0.15 * (y - y.mean()), y + bends[1], cv2.INTER_LINEAR)
    depth = cv2.distanceTransform((bent > 100).view(np.uint8), cv2.DIST_L2, 3)
    ridge = (depth > 0) & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)) - 0.6)
    return _trimmed(cv2.dilate(255 * ridge.view(np.uint8), np.ones((3, 3), np.uint8)))


def _trimmed(ink: Array, margin: int = 0) -> Ink:
    left, _, width, _ = cv2.boundingRect(ink)
    return np.pad(ink[:, left : left + max(width, 1)], ((0, 0), (margin, margin)))
