import pytest

from engine.store.traces import Traces
from engine.writers import history
from engine.writers.gallery import Gallery
from tests.drawn import word


@pytest.mark.parametrize(
    ("erase", "gone"),
    [
        (lambda gallery: history.clear(gallery.workspace), {"asked"}),
        (lambda gallery: gallery.remove("Grace"), {"grace"}),
        (Gallery.delete, {"ada", "grace", "asked"}),
        (lambda gallery: gallery.rename("Ada", "Lovelace"), set()),
        (lambda gallery: gallery.merge("Ada", "Grace"), set()),
    ],
)
def test_only_the_files_that_lost_a_record_count_as_erased_and_only_once(erase, gone):
    files = {"ada": word(0, 0), "grace": word(1, 0), "asked": word(0, 1), "never stored": word(2, 0)}
    gallery = Gallery()
    gallery.enrol("Ada", files["ada"])
    history.record(gallery, gallery.identify(files["asked"]), files["asked"])
    gallery.enrol("Grace", files["grace"])
    traces, held = Traces(gallery.workspace), {file.digest for file in files.values()}
    assert traces.erased(held) == set()
    erase(gallery)
    assert traces.erased(held) == {files[name].digest for name in gone}
    assert traces.erased(held) == set()
