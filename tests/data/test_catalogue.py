from collections import Counter
from dataclasses import replace
from functools import partial

import pytest

from engine.data.catalogue import available, read_samples, read_set, write_parquet
from engine.data.layouts import DHSD_UNSEEN, IAM_UNSEEN
from engine.data.splits import closed_set
from engine.errors import InktraceError
from engine.places import data_folder
from tests.data import publishers

LAYOUTS = [
    publishers.iam,
    publishers.cvl,
    publishers.dhsd,
    publishers.folder_per_writer,
    partial(publishers.word_crops, separator="_"),
]


def tally(samples):
    return Counter((sample.writer, sample.split) for sample in samples)


def assert_disjoint(samples):
    split = closed_set(samples)
    parts = split.fit, split.validation, split.test
    for key in (lambda sample: sample.id, lambda sample: sample.image):
        kinds = [set(map(key, part)) for part in parts]
        assert all(kinds) and len(set().union(*kinds)) == sum(map(len, kinds))
    assert {sample.split for sample in split.fit + split.validation} == {"train"}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_word_lies_in_two_splits(layout, tmp_path):
    assert_disjoint(read_samples(layout(tmp_path / "set")))


@pytest.mark.parametrize("name", ["iam-words", "dhsd-words", "ahawp-words"])
def test_no_real_word_lies_in_two_splits(name, shared):
    assert_disjoint(read_samples(shared / "data" / f"{name}.parquet"))


def test_a_picture_filed_under_both_splits_is_only_tested(tmp_path):
    samples = read_samples(publishers.folder_per_writer(tmp_path / "set"))
    assert_disjoint([*samples, replace(samples[-1], id="again", split="train")])


def test_iam_trains_on_one_page_tests_on_another_and_halves_a_lone_one(tmp_path):
    found = read_set(publishers.iam(tmp_path / "iam"))
    pages = {(sample.page, sample.split) for sample in found.samples if sample.writer == "iam-000"}
    assert sorted(split for _, split in pages) == ["extra", "test", "train"]
    assert [s.split for s in found.samples if s.writer == "iam-017"] == ["train", "train", "test", "test"]
    assert [sample.text for sample in found.samples[:2]] == [None, "M Ps"]
    assert found.damaged == ["a01-003-01-00"]


def test_iam_without_its_tables_says_what_is_missing(tmp_path):
    (publishers.iam(tmp_path / "iam") / "ascii" / "forms.txt").unlink()
    with pytest.raises(InktraceError, match=r"no forms\.txt"):
        read_set(tmp_path / "iam")


def test_cvl_trains_on_three_english_texts_and_tests_on_the_fourth(tmp_path):
    samples = read_samples(publishers.cvl(tmp_path / "cvl"))
    splits = {sample.page[-1]: sample.split for sample in samples}
    assert splits == dict.fromkeys("123", "train") | {"4": "test"} | dict.fromkeys("678", "extra")
    assert len(samples) == 12 and {sample.text for sample in samples} == {"well-known"}


@pytest.mark.parametrize("separator", "_-", ids=["CERUG-EN", "Firemaker"])
def test_word_crops_name_their_writer(separator, tmp_path):
    samples = read_samples(publishers.word_crops(tmp_path / "set", separator))
    assert tally(samples) == {(f"Writer{hand}", split): 3 for hand in range(2) for split in ("train", "test")}


def test_dhsd_trains_on_each_writers_first_75_words(tmp_path):
    samples = read_samples(publishers.dhsd(tmp_path / "dhsd"))
    assert [(s.id, s.writer, s.text, s.split, s.unseen) for s in samples[4:]] == [
        ("8_74", "dhsd-08", "Görlitz", "train", True),
        ("8_75", "dhsd-08", "Görlitz", "test", True),
    ]


def test_the_publishers_copies_hold_out_the_same_writers_as_the_parquet_files(shared):
    def unseen(name):
        return {int(s.writer.split("-")[1]) for s in read_samples(shared / "data" / name) if s.unseen}

    assert unseen("iam-words.parquet") == set(map(int, IAM_UNSEEN.split()))
    assert unseen("dhsd-words.parquet") == set(DHSD_UNSEEN)


def test_a_folder_per_writer_is_halved_and_its_damaged_files_are_counted(tmp_path):
    folder = publishers.folder_per_writer(tmp_path / "set", writers=("O'Brien", "李明"), words=11)
    publishers.write(folder, {"李明/word 12.png": publishers.picture(0, 0)[:300], "李明/.DS_Store": b"x"})
    found = read_set(folder)
    assert found.damaged == ["李明/word 12.png"]
    assert tally(found.samples) == {
        (w, s): n for w in ("O'Brien", "李明") for s, n in (("train", 6), ("test", 5))
    }


def test_writers_folders_may_come_already_split(tmp_path):
    for split, words in (("Train", 3), ("Test", 1)):
        publishers.folder_per_writer(tmp_path / "set" / split, writers=("Ann-Marie", "Bo"), words=words)
    expected = {(w, s): n for w in ("Ann-Marie", "Bo") for s, n in (("train", 3), ("test", 1))}
    assert tally(read_samples(tmp_path / "set")) == expected


def test_the_data_folder_lists_writer_sets_and_parquet_damage_is_counted():
    samples = read_samples(publishers.cvl(data_folder() / "cvl"))
    write_parquet([replace(samples[0], image=b"broken"), *samples[1:]], data_folder() / "copy.parquet")
    (data_folder() / "other.parquet").write_bytes(b"not a table")
    assert available() == ["copy", "cvl"]
    assert (read_set("copy").samples, read_set("copy").damaged) == (samples[1:], [samples[0].id])
    with pytest.raises(InktraceError, match="not a Parquet file"):
        read_set("other")
    with pytest.raises(InktraceError, match="are: copy, cvl"):
        read_set("missing")
