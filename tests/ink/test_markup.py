import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InktraceError
from engine.ink.markup import MarkedLine, marked_lines
from engine.reports.layout_xml import alto_xml, page_xml


def alto(line, page='WIDTH="2000" HEIGHT="1000"', before=""):
    return f"""{before}<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
        <Tags><OtherTag ID="t" LABEL="DefaultLine:Typewritten"/></Tags>
        <Layout><Page {page}><PrintSpace><TextBlock>{line}</TextBlock></PrintSpace></Page></Layout>
    </alto>""".encode()


BOX = 'HPOS="100" VPOS="200" WIDTH="800" HEIGHT="80"'


@pytest.mark.parametrize("baseline", ["100 260 900 260", "100,260 900,260", "260", ""])
def test_every_way_to_write_a_baseline_gives_it_in_the_pixels_of_a_reduced_picture(baseline):
    [line] = marked_lines(alto(f'<TextLine {BOX} BASELINE="{baseline}"/>'), 1000, 500)
    assert line.baseline.tolist() == [[50, 130], [450, 130]]
    assert line.polygon.tolist() == [[50, 100], [450, 100], [450, 140], [50, 140]]
    assert line.kind is None


def test_a_tag_says_that_a_line_is_print_and_an_empty_line_is_passed_over():
    lines = marked_lines(alto(f'<TextLine {BOX} TAGREFS="t"/><TextLine/>'), 2000, 1000)
    assert [line.kind for line in lines] == ["print"]


def test_utf_16_is_read():
    data = (
        alto(f"<TextLine {BOX}/>", before='<?xml version="1.0" encoding="UTF-16"?>').decode().encode("utf-16")
    )
    assert len(marked_lines(data, 2000, 1000)) == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (alto("")[:-20], "not well-formed"),
        (alto("", page=""), "no WIDTH and HEIGHT"),
        (alto("", page='WIDTH="1000" HEIGHT="2000"'), "1000 × 2000, and the picture is 2000 × 1000"),
        (alto(f'<TextLine {BOX} BASELINE="1 2 3"/>'), "BASELINE on line 3 has an x without a y"),
        (alto(f'<TextLine {BOX} BASELINE="1 nan 3 4"/>'), "not numbers"),
        (alto(f'<TextLine {BOX} BASELINE="1 2 3e12 4"/>'), "far outside"),
        (b"<alto/>", "number of its pages is 0"),
    ],
)
def test_a_faulty_file_gets_its_cause(data, cause):
    with pytest.raises(InktraceError, match=cause):
        marked_lines(data, 2000, 1000)


def test_an_entity_brings_in_no_other_file(tmp_path):
    (tmp_path / "more.xml").write_text(f"<TextLine {BOX}/>")
    before = f'<!DOCTYPE alto [<!ENTITY more SYSTEM "{(tmp_path / "more.xml").as_uri()}">]>'
    assert marked_lines(alto("&more;", before=before), 2000, 1000) == []


def test_a_catalogues_record_has_no_lines():
    assert marked_lines(b"<mods><titleInfo/></mods>", 10, 10) == []


@given(
    st.sampled_from([alto_xml, page_xml]),
    st.text(max_size=12),
    st.lists(
        st.tuples(st.sampled_from(["hand", "print"]), st.integers(0, 700), st.integers(0, 900)), max_size=6
    ),
)
def test_what_is_written_is_read_back_whatever_the_picture_is_called(write, name, places):
    shape = np.array([[0, 0], [90, 5], [90, 40], [0, 35]])
    lines = [MarkedLine(kind, shape[:1:-1] + corner, shape + corner) for kind, *corner in places]

    def plain(some):
        return sorted((line.kind, line.baseline.tolist(), line.polygon.tolist()) for line in some)

    assert plain(marked_lines(write(name, (800, 1000), lines), 800, 1000)) == plain(lines)
