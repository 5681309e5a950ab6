import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from engine.sheets import csv_bytes


def read_back(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_formulas_are_made_text_and_numbers_are_left_alone():
    rows = read_back(csv_bytes(["=a", "b"], [["=1+1", -0.5], ["@x", None], ["李明", "O'Brien"]]))
    assert rows == [["'=a", "b"], ["'=1+1", "-0.5"], ["'@x", ""], ["李明", "O'Brien"]]


@given(st.text())
def test_any_text_comes_back_in_one_cell_and_starts_no_formula(text):
    [_, (cell, _)] = read_back(csv_bytes(["a", "b"], [[text, 1]]))
    assert cell in (text, f"'{text}")
    assert not cell.startswith(("=", "+", "-", "@"))
