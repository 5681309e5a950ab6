from dashboard.server.trays import Item
from dashboard.widgets.uploads import with_sidecars
from engine.ink.read import Document


def paired(*names):
    items = with_sidecars([Item(Document(name, b"<alto/>" + name.encode())) for name in names])
    return [(item.document.name, item.document.sidecar and item.document.sidecar.name) for item in items]


def test_an_xml_file_goes_with_the_picture_of_its_stem_whichever_came_first():
    assert paired("A.XML", "a.png", "b.png") == [("a.png", "A.XML"), ("b.png", None)]


def test_an_xml_file_alone_stays_so_that_it_is_refused_with_a_cause():
    assert paired("a.xml") == [("a.xml", None)]
