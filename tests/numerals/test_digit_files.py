import gzip
import io
import shutil

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InktraceError
from engine.ink.read import Document
from engine.numerals.files import MAX_PER_DIGIT, read_digits
from tests.numerals.digits import digit_set, idx, write_folders

DRAWN = digit_set()
SMALL = digit_set(each=1, side=10)


def assert_same(found, expected, tolerance=0):
    assert found.digits == expected.digits
    wanted = np.array(expected.pictures, float)
    if tolerance:
        wanted = (wanted - wanted.min()) / np.ptp(wanted) * 255
    assert np.abs(np.array(found.pictures) - wanted).max() <= tolerance


def npz(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return Document("set.npz", file.getvalue())


def table(rows, separator=",", ending="\n", encoding="utf-8"):
    return Document("set.csv", ending.join(separator.join(map(str, row)) for row in rows).encode(encoding))


def rows_of(digits):
    return [[value, *picture.ravel()] for value, picture in zip(digits.digits, digits.pictures, strict=True)]


@pytest.mark.parametrize(
    "name",
    [
        "{digit}/{index}.png",
        "2024/train/digit_{digit}/{index}.bmp",
        "0{digit}/scans/{index}.tif",
        "{digit}_{index}.png",
    ],
)
def test_folders_and_their_zips_give_the_same_digits(tmp_path, name):
    folder = write_folders(tmp_path / "set", DRAWN, name)
    (folder / ".DS_Store").write_bytes(b"junk")
    zipped = shutil.make_archive(tmp_path / "zipped", "zip", tmp_path, "set")
    for source in (folder, zipped, Document("set.zip", (tmp_path / "zipped.zip").read_bytes())):
        assert_same(read_digits([source]), DRAWN)


def test_a_folder_may_be_named_in_its_own_script(tmp_path):
    write_folders(tmp_path / "३", digit_set([3]), "{index}.png")
    assert read_digits([tmp_path]).digits == (3, 3)


def test_a_browsers_folder_upload_is_read_by_its_paths(tmp_path):
    files = sorted(write_folders(tmp_path, SMALL).rglob("*.png"))
    documents = [Document(f"set/{file.parent.name}/{file.name}", file.read_bytes()) for file in files]
    clutter = [Document(f"set/{name}", b"junk") for name in (".DS_Store", "Thumbs.db", "notes.txt")]
    assert_same(read_digits(documents + clutter), SMALL)


def test_pictures_outside_the_digits_folders_are_named_and_left_out(tmp_path):
    write_folders(write_folders(tmp_path, DRAWN), digit_set([1], 1), "preview.png")
    found = read_digits([tmp_path])
    assert found.digits == DRAWN.digits
    assert "preview.png" in found.notices[0]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("1{digit}/{index}.png", "its folder is named 10"),
        ("{digit}/{digit}/{index}.png", "two numbered folders"),
        ("scan{index}.png", "scan0.png: the label is unclear"),
        ("{index}.png", "10.png: the label is unclear"),
        ("cat{digit}/{digit}.png", "the folders are named cat0, cat1"),
    ],
)
def test_unclear_labels_are_refused_with_the_cause(tmp_path, name, cause):
    with pytest.raises(InktraceError, match=cause):
        read_digits([write_folders(tmp_path, DRAWN, name)])


def test_an_unreadable_picture_or_a_missing_folder_is_named(tmp_path):
    (write_folders(tmp_path, DRAWN) / "4" / "torn.png").write_bytes(b"not a picture")
    with pytest.raises(InktraceError, match=r"torn\.png: not a picture"):
        read_digits([tmp_path])
    with pytest.raises(InktraceError, match="nowhere: no such file"):
        read_digits([tmp_path / "nowhere"])


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress)])
def test_an_idx_pair_is_found_from_either_file_or_its_folder(tmp_path, suffix, pack):
    images, labels = (tmp_path / f"t10k-{part}-ubyte{suffix}" for part in ("images-idx3", "labels-idx1"))
    images.write_bytes(pack(idx(DRAWN.pictures)))
    with pytest.raises(InktraceError, match="come in pairs"):
        read_digits([images])
    labels.write_bytes(pack(idx(DRAWN.digits)))
    for source in (images, labels, tmp_path):
        assert_same(read_digits([source]), DRAWN, tolerance=1)


@given(
    scale=st.sampled_from([1, 1 / 255, 257]),
    shape=st.sampled_from([(-1, 28, 28), (-1, 784), (-1, 1, 28, 28), (-1, 28, 28, 1)]),
    labels=st.sampled_from([np.array, np.eye(10).__getitem__, np.vectorize(str), np.vstack]),
    names=st.sampled_from([("images", "labels"), ("x_train", "y_train"), ("arr_0", "arr_1")]),
)
def test_an_npz_is_read_in_any_usual_layout(scale, shape, labels, names):
    arrays = np.reshape(DRAWN.pictures, shape) * float(scale), labels(list(DRAWN.digits))
    assert_same(read_digits([npz(**dict(zip(names, arrays, strict=True)))]), DRAWN, tolerance=1)


def test_training_and_test_arrays_of_one_length_keep_their_own_labels():
    both = npz(x_train=SMALL.pictures, x_test=SMALL.pictures, y_test=[1] * 10, y_train=[7] * 10)
    assert read_digits([both]).digits == (7,) * 10 + (1,) * 10


@given(
    separator=st.sampled_from(",;\t| "),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    header=st.sampled_from([None, "Label", "Ziffer"]),
    title=st.booleans(),
    last=st.booleans(),
    fractions=st.booleans(),
)
def test_a_table_is_read_as_spreadsheets_save_it(separator, ending, encoding, header, title, last, fractions):
    rows = rows_of(SMALL)
    if fractions:
        mark = "," if separator == ";" else "."
        rows = [[row[0], *(f"{level / 255:.4f}".replace(".", mark) for level in row[1:])] for row in rows]
    rows = [[header, *(f"pixel{index}" for index in range(100))]] * bool(header) + rows
    rows = [["Données"]] * title + [row[1:] + row[:1] if last else row for row in rows]
    assert_same(read_digits([table(rows, separator, ending, encoding)]), SMALL, tolerance=1)


def test_named_columns_may_come_in_any_order_among_others():
    header = ["", "label", *(f"{row}x{column}" for row in range(10) for column in range(10)), "note"]
    rows = [header] + [[index, *row, "checked"] for index, row in enumerate(rows_of(SMALL))]
    assert_same(read_digits([table(row[::-1] for row in rows)]), SMALL, tolerance=1)


def test_a_workbook_is_read_from_wherever_its_table_starts(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Digits"], [], *([None, *map(int, row)] for row in rows_of(SMALL))]:
        book.active.append(row)
    book.save(tmp_path / "set.xlsx")
    assert_same(read_digits([tmp_path / "set.xlsx"]), SMALL, tolerance=1)


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ([table(row[1:] for row in rows_of(SMALL))], "no label column"),
        ([table([*rows_of(SMALL), ["x", *range(100)]])], "line 11 has 'x' in column 1"),
        ([table([*rows_of(SMALL), [1] * 70])], "line 11 has 70 values"),
        ([table([[0] + [0, 1] * 50] * 3)], "labels are unclear"),
        ([npz(images=SMALL.pictures, labels=range(1, 11))], "image 10 is 10, and labels must be 0 to 9"),
        ([npz(images=SMALL.pictures, labels=range(9))], "10 images, but the labels number 9"),
        ([npz(images=SMALL.pictures, a=range(10), b=range(10))], "may be a or b"),
        ([npz(images=np.array([{}]), labels=[1])], "Python objects"),
        ([Document("a-ubyte", idx(SMALL.pictures)[:-9]), Document("b-ubyte", idx([1]))], "cut short"),
        ([Document("a-ubyte", bytes([0, 0, 8, 3]) + b"\x7f\0\0\0" * 3)], "the limit is"),
    ],
)
def test_a_flawed_file_is_refused_with_its_name_and_the_cause(documents, cause):
    with pytest.raises(InktraceError, match=f"{documents[0].name}.*{cause}"):
        read_digits(documents)


@given(st.sampled_from([npz(x=SMALL.pictures, y=SMALL.digits), table(rows_of(SMALL))]), st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(document, data):
    at = data.draw(st.integers(0, len(document.data)))
    damaged = document.data[:at] + data.draw(st.binary(max_size=8)) + document.data[at + 4 :]
    try:
        assert set(read_digits([Document(document.name, damaged)]).digits) <= set(range(10))
    except InktraceError as error:
        assert document.name in str(error)


def test_a_table_past_the_limit_is_refused_unread():
    with pytest.raises(InktraceError, match="more than 60,000,000 cells"):
        read_digits([Document("set.csv", (b"," * 1000 + b"\n") * 60_000)])


def test_a_large_set_is_thinned_evenly_with_a_notice():
    count = 4 * MAX_PER_DIGIT
    images = np.linspace(0, 255, count)[:, None, None] * np.ones((8, 8))
    found = read_digits([npz(images=images, labels=[3] * count)])
    assert len(found.digits) == MAX_PER_DIGIT and found.notices
    assert np.mean(found.pictures) == pytest.approx(127.5, abs=1)
