"""Data sets as their publishers lay them out, with the splits of Kumar and Sundaram (section VII-A)."""

import random
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PureWindowsPath

from engine import sheets
from engine.data.samples import Sample
from engine.errors import InktraceError
from engine.ink.files import File, by_folder, list_files
from engine.ink.read import naming

IAM_WORD = re.compile(r"([a-z]\d\d-\d{3}[a-z]?)-\d\d-\d\d")
CVL_WORD = re.compile(r"(\d{4})-(\d)-\d+-\d+-(.*)")
DHSD_WORD = re.compile(r"(\d+)_(\d+)")

# CVL's text 6 is German, and only 27 of its writers have texts 7 and 8.
CVL_SPLITS = {"1": "train", "2": "train", "3": "train", "4": "test"}
DHSD_TRAINING_WORDS = 75

# The writers whom the shipped default model has never seen. Any other set has one in five set aside.
IAM_UNSEEN = (
    "000 009 010 018 025 026 037 058 059 063 084 089 092 094 095 102 107 109 117 125 128 130 135 152 154 "
    "155 163 164 171 173 174 178 179 184 186 187 190 195 203 211 216 217 231 234 235 242 246 247 250 256"
)
DHSD_UNSEEN = (8, 17, 19, 20, 21, 25, 26, 28, 29, 30, 31, 33)
UNSEEN_ONE_IN = 5


def read_layout(folder: Path) -> list[Sample]:
    """The samples in a folder or zip of any known layout. One whose file can't be had has an empty image."""
    files = list_files(folder)
    for layout in (iam, cvl, dhsd, train_and_test, folder_per_writer):
        if samples := list(layout(folder, files)):
            return samples
    raise InktraceError(
        f"{folder} is not laid out as IAM, CVL, CERUG-EN, Firemaker or DHSD, and has no folder per writer."
    )


def iam(folder: Path, files: Sequence[File]) -> Iterator[Sample]:
    """A writer trains on one page and is tested on another, both drawn at random. A lone page is halved."""
    words = named(files, IAM_WORD)
    if not words:
        return
    writer_of = {form: writer for form, writer, *_ in iam_table(folder, "forms.txt")}
    # "err" marks a doubtful segmentation, where the text may not be what the picture shows.
    texts = {row[0]: " ".join(row[8:]) for row in iam_table(folder, "words.txt") if row[1] == "ok"}
    pages: dict[str, dict[str, list[File]]] = defaultdict(lambda: defaultdict(list))
    for name, file in words:
        if name[1] not in writer_of:
            raise InktraceError(f"IAM's forms.txt does not say who wrote {name[1]}.")
        pages[writer_of[name[1]]][name[1]].append(file)
    for writer, own in pages.items():
        drawn = random.Random(writer).sample(sorted(own), len(own))
        splits = dict(zip(drawn, ("train", "test"), strict=False))
        unseen = writer in IAM_UNSEEN.split()
        for page, page_files in own.items():
            for at, file in enumerate(page_files):
                split = splits.get(page, "extra") if len(own) > 1 else half(at, len(page_files))
                text = texts.get(stem(file))
                yield Sample(stem(file), f"iam-{writer}", page, text, split, unseen, contents(file))


def iam_table(folder: Path, name: str) -> list[list[str]]:
    found = tables(folder, [name])
    if not found:
        raise InktraceError(f"{folder} holds IAM's words but no {name}. Unpack ascii.tgz there too.")
    rows = [line.split() for line in sheets.as_text(found[0].read().data)]
    return [row for row in rows if len(row) > 1 and not row[0].startswith("#")]


def tables(folder: Path, names: Sequence[str]) -> list[File]:
    """The files with any of these names, in any letter case."""
    files = list_files(folder, wanted=[Path(name).suffix for name in names])
    return [file for file in files if Path(file.name).name.lower() in names]


def cvl(folder: Path, files: Sequence[File]) -> Iterator[Sample]:
    for name, file in named(files, CVL_WORD):
        writer, text_number, text = name.groups()
        split, page = CVL_SPLITS.get(text_number, "extra"), f"{writer}-{text_number}"
        yield Sample(name[0], f"cvl-{writer}", page, text, split, set_aside(writer), contents(file))


def dhsd(folder: Path, files: Sequence[File]) -> Iterator[Sample]:
    words = named([file for file in files if "german_hw_data" in file.name], DHSD_WORD)
    texts = dhsd_texts(folder, {name[0] for name, _ in words}) if words else {}
    for name, file in words:
        number = int(name[1])
        writer, split = f"dhsd-{number:02}", "train" if int(name[2]) < DHSD_TRAINING_WORDS else "test"
        yield Sample(
            name[0], writer, writer, texts.get(name[0]), split, number in DHSD_UNSEEN, contents(file)
        )


def dhsd_texts(folder: Path, words: Collection[str]) -> dict[str, str]:
    """Each word's text, by its file's stem, from `data.csv` or what a spreadsheet has made of it."""
    texts: dict[str, str] = {}
    for table in tables(folder, [f"data{suffix}" for suffix in sheets.SUFFIXES]):
        with naming(table.name):
            for line, row in sheets.read_records(table.read().data, ("file_name", "text")):
                word = PureWindowsPath(row["file_name"]).stem
                if word in words and row["text"] and texts.setdefault(word, row["text"]) != row["text"]:
                    raise InktraceError(f"line {line} gives {row['file_name']} a second, different text")
            if not texts:
                raise InktraceError("no row gives the text of any of the pictures")
    return texts


def train_and_test(folder: Path, files: Sequence[File]) -> Iterator[Sample]:
    """CERUG-EN and Firemaker start each file's name with its writer. Others may have a folder per writer."""
    parts = {
        split: [file for file in files if split in map(str.lower, file.folders)]
        for split in ("train", "test")
    }
    for split, part in parts.items() if all(parts.values()) else ():
        folders = by_folder(part)
        for subfolder, own in folders.items():
            for file in own:
                writer = subfolder if len(folders) > 1 else re.split("[_-]", stem(file))[0]
                page = f"{writer}-{split}"
                yield Sample(place(file), writer, page, None, split, set_aside(writer), contents(file))


def folder_per_writer(folder: Path, files: Sequence[File]) -> Iterator[Sample]:
    """The first half of a writer's files, in natural order, is for training."""
    for writer, own in by_folder(files).items():
        for at, file in enumerate(own if writer else ()):
            yield Sample(
                place(file), writer, writer, None, half(at, len(own)), set_aside(writer), contents(file)
            )


def named(files: Sequence[File], pattern: re.Pattern[str]) -> list[tuple[re.Match[str], File]]:
    """The files whose names fit, with the names' parts. A second copy of a word is left out."""
    matches = ((pattern.fullmatch(stem(file)), file) for file in files)
    return list({name[0]: (name, file) for name, file in matches if name}.values())


def stem(file: File) -> str:
    # Some of CVL's names are in Latin-1, and a Parquet file can't hold the stray bytes.
    return Path(file.name).stem.encode(errors="replace").decode()


def place(file: File) -> str:
    return "/".join((*file.folders, Path(file.name).name))


def half(index: int, count: int) -> str:
    return "train" if index < count / 2 else "test"


def set_aside(writer: str) -> bool:
    return zlib.crc32(writer.encode(errors="replace")) % UNSEEN_ONE_IN == 0


def contents(file: File) -> bytes:
    try:
        return file.read().data
    except InktraceError:
        return b""
