import numpy as np
import pytest

from engine.store import Workspace
from engine.store.cache import Cache
from engine.writers import history


def test_a_value_is_computed_once_for_each_key(tmp_path):
    cache = Cache(tmp_path)
    assert [cache.fetch(key, lambda at=at: at) for at, key in enumerate([("a", 1), ("a", 2), ("a", 1)])] == [
        0,
        1,
        0,
    ]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-99], lambda data: data[:-99] + b"x" + data[-98:]]
)
def test_a_damaged_entry_is_recomputed(tmp_path, damage):
    cache = Cache(tmp_path)
    cache.fetch("key", lambda: np.zeros(1000))
    [entry] = tmp_path.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.fetch("key", lambda: "again") == "again"
    assert cache.fetch("key", lambda: "a third time") == "again"


def test_the_cache_stays_under_its_cap(tmp_path):
    cache = Cache(tmp_path, max_bytes=35_000)
    for key, size in enumerate([10_000] * 6 + [50_000]):
        assert len(cache.fetch(key, lambda size=size: bytes(size))) == size
    assert 30_000 < sum(entry.stat().st_size for entry in tmp_path.iterdir()) <= 35_000
    assert cache.fetch(5, lambda: None) == bytes(10_000)


def test_a_cache_that_cannot_be_written_costs_no_answer(tmp_path):
    (tmp_path / "file").touch()
    assert Cache(tmp_path / "file").fetch("key", lambda: 7) == 7


def test_what_was_being_computed_during_an_erasure_is_not_kept():
    workspace = Workspace()

    def compute():
        history.clear(workspace)
        return "erased writing"

    assert workspace.cache.fetch("page", compute) == "erased writing"
    assert workspace.cache.fetch("page", lambda: "again") == "again"
