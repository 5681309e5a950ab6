"""DHSD's `data.csv`, after a spreadsheet has had it."""

import shutil

import openpyxl
import pytest

from engine.data.layouts import read_layout
from engine.errors import InktraceError
from tests.data import publishers

SAVED = {
    "semicolons": lambda text: text.replace(",", ";").encode("utf-8-sig"),
    "unicode text": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "a title and empty rows": lambda text: ("DHSD, words\n\n" + text.replace("\n", "\n,,\n")).encode(),
    "other headings": lambda text: text.replace("file_name,text", '"File Name", TEXT ').encode(),
    "accents apart": lambda text: text.replace("ö", "o\u0308").encode(),
    "a separator line": lambda text: ("sep=;\n" + text.replace(",", " ; ")).encode(),
}
REFUSED = {
    "line 2 is in a code page": lambda text: text.encode("cp1252"),
    "no row names the columns file_name, text": lambda text: text.replace("text", "Wort").encode(),
    "line 2 has more cells": lambda text: text.replace("litz", "litz, Ost").encode(),
    "line 8 .* different text": lambda text: (text + "\nwriter1/1_0.png,Bonn,1").encode(),
    "no row gives the text": lambda text: text.replace("/1_", "/x").replace("/8_", "/y").encode(),
}


@pytest.fixture
def table(tmp_path):
    return publishers.dhsd(tmp_path / "DHSD") / "data.csv"


def texts(folder):
    return [sample.text for sample in read_layout(folder)]


@pytest.mark.parametrize("way", SAVED)
def test_the_texts_are_the_same_however_the_table_was_saved(table, way):
    table.write_bytes(SAVED[way](table.read_text("utf-8")))
    assert texts(table.parent) == ["Görlitz"] * 6


def test_the_table_may_be_a_workbook_in_a_zip(table, tmp_path):
    book = openpyxl.Workbook()
    for line in table.read_text("utf-8").splitlines():
        book.active.append(line.split(","))
    book.save(table.with_name("Data.xlsx"))
    table.unlink()
    shutil.make_archive(tmp_path / "set", "zip", table.parent)
    assert texts(tmp_path / "set.zip") == ["Görlitz"] * 6


@pytest.mark.parametrize("cause", REFUSED)
def test_a_table_that_is_unclear_is_refused_with_the_cause(table, cause):
    table.write_bytes(REFUSED[cause](table.read_text("utf-8")))
    with pytest.raises(InktraceError, match=rf"data\.csv: {cause}"):
        read_layout(table.parent)
