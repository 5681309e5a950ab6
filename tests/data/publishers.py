"""Small data sets of drawn words, laid out as their publishers lay out the real ones."""

from functools import cache

import cv2

from engine.data.synthetic import WORDS, draw_word


@cache
def picture(hand, number, suffix=".png"):
    return cv2.imencode(suffix, draw_word(hand, WORDS[number % len(WORDS)], number))[1].tobytes()


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def iam(folder):
    forms = {"a01-000u": "000", "a01-003": "000", "a01-007u": "000", "b02-013": "017"}
    files, words = {}, ["# a comment", "#"]
    for page, (form, writer) in enumerate(forms.items()):
        for word in range(4):
            name = f"{form}-00-{word:02}"
            files[f"words/{form[:3]}/{form}/{name}.png"] = picture(int(writer) % 12, 4 * page + word)
            words.append(f"{name} {'ok' if word else 'err'} 154 408 768 27 51 NP M Ps")
    files["words/a01/a01-003/a01-003-01-00.png"] = b""
    files["ascii/forms.txt"] = "\r\n".join(
        ["# form writer", *(f"{f} {w} 2 prt" for f, w in forms.items())]
    ).encode()
    files["ascii/words.txt"] = "\n".join(words).encode()
    return write(folder, files)


def cvl(folder):
    parts = {"trainset": ("0001", "1234678"), "testset": ("0052", "12346")}
    return write(
        folder,
        {
            f"{part}/{kind}/{writer}/{writer}-{text}-0{tail}.tif": picture(
                int(writer) % 12, int(text), ".tif"
            )
            for part, (writer, texts) in parts.items()
            for text in texts
            for kind, tail in (("words", "-0-well-known"), ("lines", ""))
        },
    )


def word_crops(folder, separator):
    return write(
        folder,
        {
            f"{split}/Writer{hand}{separator}01-line-{word}.png": picture(hand, 3 * part + word)
            for part, split in enumerate(("train", "test"))
            for hand in range(2)
            for word in range(3)
        },
    )


def dhsd(folder):
    words = [(writer, number) for writer in (1, 8) for number in (0, 74, 75)]
    files = {f"german_hw_data/writer{w}/{w}_{n}.png": picture(w, n) for w, n in words}
    rows = ["file_name,text,writer_id", *(f"writer{w}/{w}_{n}.png,Görlitz,{w}" for w, n in words)]
    return write(folder, files | {"data.csv": "\n".join(rows).encode()})


def folder_per_writer(folder, writers=("O'Brien", "李明", "=1+1"), words=8, first=0):
    return write(
        folder,
        {
            f"{writer}/word {word}.png": picture(first + 4 * hand, word)
            for hand, writer in enumerate(writers)
            for word in range(1, words + 1)
        },
    )
