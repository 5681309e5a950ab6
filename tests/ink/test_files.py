import os
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InktraceError
from engine.ink.files import by_folder, list_files, typed_path
from engine.ink.read import Document, load
from tests.drawn import zipped


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)


def grouped(source):
    return {
        folder: [file.read().data for file in files]
        for folder, files in by_folder(list_files(source), unwrap=False).items()
    }


def test_a_folder_is_listed_in_natural_order_under_the_path_as_given(tmp_path, monkeypatch):
    make(
        tmp_path / "scans", "p10.png", "p2.PNG", "box/a", ".DS_Store", "Thumbs.db", "notes.txt", ".git/x.png"
    )
    monkeypatch.chdir(tmp_path)
    assert [file.name for file in list_files("./scans/")] == [
        "./scans/box/a",
        "./scans/p2.PNG",
        "./scans/p10.png",
    ]


def test_a_hidden_file_or_sidecar_is_read_when_it_is_asked_for(tmp_path):
    make(tmp_path, ".word.png", "table.csv")
    assert list_files(tmp_path / ".word.png")[0].read().data == b".word.png"
    assert [Path(file.name).name for file in list_files(tmp_path, wanted=[".csv"])] == ["table.csv"]


def test_a_link_back_to_the_folder_is_not_followed(tmp_path):
    make(tmp_path, "a/word.png")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert len(list_files(tmp_path)) == 1


def test_a_zip_as_macos_makes_it():
    members = {
        "known/": "",
        "known/MuXXller/1.png": "1",
        "known/Ada/old/2.png": "2",
        "known/.DS_Store": "",
        "known/3.png": "3",
    }
    data = zipped(members | {"__MACOSX/known/Ada/._2.png": ""}, zipfile.ZIP_STORED)
    unflagged_utf8 = data.replace(b"XX", "\u0308".encode())
    assert grouped(Document("known.zip", unflagged_utf8)) == {"Müller": [b"1"], "Ada": [b"2"], "": [b"3"]}


def test_a_zip_as_windows_makes_it(tmp_path):
    data = zipped(
        {"MXller\\1.png": "1", "MXller\\Thumbs.db": "", "Ada\\": "", "李明/2.png": "2"}, zipfile.ZIP_STORED
    )
    (tmp_path / "KNOWN.ZIP").write_bytes(data.replace(b"MXller", "Müller".encode("cp437")))
    assert grouped(tmp_path / "KNOWN.ZIP") == {"Müller": [b"1"], "李明": [b"2"]}


def test_a_folder_of_one_writer_with_subfolders_of_their_own_is_that_writer(tmp_path):
    make(tmp_path, "Ada/letters/1.png", "Ada/diary/2.png")
    assert list(grouped(tmp_path)) == ["Ada"]
    assert list(by_folder(list_files(tmp_path))) == ["diary", "letters"]


def test_each_zip_in_a_folder_is_a_subfolder(tmp_path):
    (tmp_path / "Ada.zip").write_bytes(zipped({"1.png": "1"}))
    (tmp_path / "Bo.zip").write_bytes(zipped({"Bo/2.png": "2"}))
    assert grouped(tmp_path) == {"Ada": [b"1"], "Bo": [b"2"]}


def test_a_zip_writes_nothing_and_its_names_cannot_climb(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"../../x.png": "1", "/etc/y.png": "2"}))
    files = list_files(tmp_path / "a.zip")
    assert {file.read().name.removeprefix(f"{tmp_path}/") for file in files} == {
        "a.zip/x.png",
        "a.zip/etc/y.png",
    }
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


def encrypted(data):
    flags = data.index(b"PK\x01\x02") + 8
    return data[:flags] + b"\x01" + data[flags + 1 :]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({}), "holds no pictures"),
        (zipped({"a.png": "1"})[:-30], "damaged or cut short"),
        (
            zipped({"a.png": "12345"}, zipfile.ZIP_STORED).replace(b"12345", b"54321"),
            "part of the zip is damaged",
        ),
        (encrypted(zipped({"a.png": "1"})), "needs a password"),
    ],
    ids=["empty", "cut short", "altered", "encrypted"],
)
def test_a_bad_zip_is_a_file_that_says_why(data, cause):
    [file] = list_files(Document("scans.zip", data))
    with pytest.raises(InktraceError, match=f"^scans.zip.*{cause}"):
        file.read()


def test_an_empty_folder_and_a_missing_path_say_so(tmp_path):
    for file, cause in zip(
        list_files([tmp_path, tmp_path / "gone"]), ["no pictures", "no such file"], strict=True
    ):
        with pytest.raises(InktraceError, match=cause):
            file.read()


@given(st.data())
def test_a_damaged_zip_gives_right_bytes_or_a_refusal(choices):
    data = bytearray(zipped({"a/1.png": "one" * 9, "b/2.png": "two" * 9}))
    for place in choices.draw(st.lists(st.integers(4, len(data) - 1), min_size=1, max_size=4)):
        data[place] ^= choices.draw(st.integers(1, 255))
    for file in list_files(Document("a.zip", bytes(data))):
        try:
            assert file.read().data in (b"one" * 9, b"two" * 9)
        except InktraceError as error:
            assert str(error).startswith("a.zip")


def test_a_link_to_itself_is_reported_and_the_rest_is_read(tmp_path):
    make(tmp_path, "word.png")
    (tmp_path / "loop").symlink_to("loop")
    loop, word = list_files(tmp_path)
    assert word.read().data == b"word.png"
    with pytest.raises(InktraceError, match="loop: too many levels"):
        loop.read()


@pytest.mark.parametrize("top", ["scans", "links"])
def test_folders_that_link_to_each_other_are_read_once_under_their_own_names(tmp_path, top):
    names = [f"w{number}" for number in range(12)]
    make(tmp_path / "scans", *(f"{name}/1.png" for name in names))
    (tmp_path / "links").mkdir()
    for folder in [tmp_path / "links", *(tmp_path / "scans").iterdir()]:
        for name in names:
            (folder / name).symlink_to(tmp_path / "scans" / name)
    assert grouped(tmp_path / top) == {name: [f"{name}/1.png".encode()] for name in names}


def test_a_tilde_is_the_home_folder_or_part_of_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make(tmp_path, "~Scans/1.png")
    assert len(list_files(typed_path("~Scans"))) == 1
    assert (typed_path("~/x"), typed_path("~Missing")) == (Path.home() / "x", Path("~Missing"))


def in_code_page(name, code_page, extra=b""):
    raw = name.encode(code_page)
    member = zipfile.ZipInfo("X" * len(raw))
    member.extra = extra
    return Document("old.zip", zipped({member: "1"}).replace(member.filename.encode(), raw))


@pytest.mark.parametrize(
    ("name", "code_page"), [("Иванов", "cp866"), ("山田", "cp932"), ("Michał", "cp852"), ("李明", "gbk")]
)
def test_a_name_in_an_unknown_code_page_names_no_writer_but_its_files_are_read(name, code_page):
    files = list_files(in_code_page(f"{name}/1.png", code_page))
    assert files[0].read().data == b"1"
    [[file]] = by_folder(files).values()
    with pytest.raises(InktraceError, match=r"^old\.zip.*code page"):
        file.read()


def test_a_zip_that_also_gives_its_names_in_unicode_is_believed():
    name = "Иванов/1.png"
    field = struct.pack("<BI", 1, zlib.crc32(name.encode("cp866"))) + name.encode()
    assert grouped(in_code_page(name, "cp866", struct.pack("<HH", 0x7075, len(field)) + field)) == {
        "Иванов": [b"1"]
    }


EXPORT = {
    "a.png": "",
    "A.XML": "<alto>a",
    "b.1.jpg": "",
    "b.1.xml": "<mods>",
    "page/b.1.xml": "<pc:PcGts>b",
    "box/c.tif": "",
    "box/ALTO/c.xml": "<alto>c",
    "c.tif": "",
}


@pytest.mark.parametrize("way", ["folder", "paths", "zip", "uploads"])
def test_a_picture_comes_with_the_layout_that_lies_beside_it(tmp_path, way):
    for name, text in EXPORT.items():
        make(tmp_path, name)
        (tmp_path / name).write_text(text)
    sources = {
        "folder": tmp_path,
        "paths": [tmp_path / name for name in EXPORT],
        "zip": Document("export.zip", zipped(EXPORT)),
        "uploads": [Document(name, text.encode()) for name, text in EXPORT.items()],
    }
    found = [file.read().sidecar for file in list_files(sources[way])]
    assert [one and one.data for one in found] == [b"<alto>a", b"<pc:PcGts>b", b"<alto>c", None]


def test_a_layout_that_is_added_later_is_found_unless_it_is_too_large(tmp_path):
    make(tmp_path, "a.png")
    assert load(tmp_path / "a.png").sidecar is None
    make(tmp_path, "a.xml")
    assert load(tmp_path / "a.png").sidecar.data == b"a.xml"
    os.truncate(tmp_path / "a.xml", 60_000_000)
    with pytest.raises(InktraceError, match=r"a\.xml: .* limit is 50 MB"):
        load(tmp_path / "a.png")


def test_a_label_shows_nothing_above_what_the_user_gave(tmp_path, monkeypatch):
    make(tmp_path, "scans/a/1.png")
    (tmp_path / "scans/b.zip").write_bytes(zipped({"2.png": "2"}))
    monkeypatch.chdir(tmp_path / "scans/a")
    for source, labels in {
        tmp_path / "scans": ["scans/a/1.png", "scans/b.zip/2.png"],
        "..": ["scans/a/1.png", "scans/b.zip/2.png"],
        tmp_path / "scans/a/1.png": ["1.png"],
        ".": ["1.png"],
    }.items():
        files = list_files(source)
        assert [file.label for file in files] == [file.read().label for file in files] == labels
