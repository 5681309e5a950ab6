import pytest

from engine.data.catalogue import write_parquet
from engine.data.samples import Sample
from engine.data.synthetic import WORDS, draw_page, draw_word
from engine.errors import InktraceError
from engine.ink.read import load
from engine.store import Workspace
from engine.writers.demo import SYNTHETIC, demo_names, fill_demo, load_demo
from engine.writers.gallery import Gallery, gallery_names
from engine.writers.publishing import check_published, furnish


@pytest.fixture
def data(workspace):
    (workspace / "data").mkdir(parents=True)
    return workspace / "data"


def words(hand, unseen):
    return [
        Sample(
            f"{hand}-{split}-{text}",
            f"w{hand}",
            split,
            text,
            split,
            unseen,
            load(draw_word(hand, text, 0)).data,
        )
        for split, texts in [("train", WORDS[:3]), ("test", WORDS[3:5])]
        for text in texts
    ]


def test_the_synthetic_demo_answers_its_own_samples():
    gallery = Gallery(SYNTHETIC)
    fill_demo(gallery)
    assert not any(writer.scant for writer in gallery.writers())
    *known, stranger = load_demo(SYNTHETIC).examples
    for example in known:
        assert example.truth.startswith(gallery.identify(example.document).ranking[0].writer)
    assert gallery.identify(stranger.document).verdict != "match"


def test_a_data_set_comes_first_and_shows_only_its_unseen_writers(data):
    assert demo_names() == [SYNTHETIC]
    write_parquet(words(0, False) + words(1, True) + words(2, True), data / "letters.parquet")
    assert demo_names() == ["demo-letters", SYNTHETIC]
    demo = load_demo("demo-letters")
    assert "never saw" in demo.about
    assert {writer for writer, _ in demo.known} == {"w1", "w2"}
    assert all("-train-" in document.name for _, document in demo.known)
    assert all("-test-" in example.document.name for example in demo.examples)


def test_a_writer_s_only_page_is_halved(data):
    write_parquet(
        [Sample("p", "w", "p", None, "extra", False, load(draw_page(0, 0)).data)], data / "pages.parquet"
    )
    demo = load_demo("demo-pages")
    assert "may have been trained on" in demo.about
    assert [demo.known[0][1].name, demo.examples[0].document.name] == ["p-top.png", "p-bottom.png"]


def test_an_interrupted_demo_leaves_nothing_and_an_edited_one_is_left_alone(data):
    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    write_parquet(words(1, True) + words(2, True), data / "letters.parquet")
    gallery = Gallery("demo-letters")
    with pytest.raises(KeyboardInterrupt):
        fill_demo(gallery, interrupt)
    assert gallery.writers() == []
    fill_demo(gallery)
    gallery.remove("w1")
    fill_demo(gallery)
    assert [writer.name for writer in gallery.writers()] == ["w2"]


def test_visitors_start_with_the_demo_and_what_is_published(tmp_path):
    for name in ("private", "shown"):
        Gallery(name).enrol("A", draw_word(0, "garden", 0))
    template = Workspace(tmp_path / "template")
    furnish(template, ["shown"])
    assert gallery_names(template) == [SYNTHETIC, "shown"]
    with pytest.raises(InktraceError, match="no gallery named typo"):
        check_published(["shown", "typo"])
