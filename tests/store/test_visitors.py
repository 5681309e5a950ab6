import tempfile

import pytest

from engine.errors import InktraceError
from engine.store.visitors import MAX_VISITORS, QUOTA, Visitors


@pytest.fixture
def visitors(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    visitors = Visitors()
    with visitors.template.connect():
        pass
    yield visitors
    visitors.close()


def test_each_visitor_keeps_a_workspace_of_their_own(visitors):
    assert visitors.workspace("a").folder == visitors.workspace("a").folder != visitors.workspace("b").folder


def test_only_those_away_for_longer_than_the_grace_lose_their_workspace(visitors):
    here, away = visitors.workspace("here"), visitors.workspace("away")
    visitors.sweep({"here"}, grace=60)
    assert away.folder.exists()
    visitors.sweep({"here"}, grace=0)
    assert [visitors.has_left(who) for who in ("here", "away", "new")] == [False, True, False]
    assert (here.folder.exists(), away.folder.exists()) == (True, False)


def test_a_workspace_made_again_by_a_late_job_is_swept_too(visitors):
    late = visitors.workspace("a")
    visitors.sweep((), grace=-1)
    late.cache.fetch("key", lambda: "their ink")
    visitors.sweep((), grace=-1)
    assert not late.folder.exists()


def test_storage_stops_at_the_quota(visitors):
    workspace = visitors.workspace("a")
    with workspace.staging() as staged:
        staged.put(bytes(QUOTA + 1))
        with pytest.raises(InktraceError, match="quota"), workspace.change("samples", adding=staged):
            pass


def test_one_visitor_too_many_waits_unless_another_has_long_been_away(visitors, monkeypatch):
    for visitor in range(MAX_VISITORS):
        visitors.workspace(str(visitor))
    with pytest.raises(InktraceError, match="Try again"):
        visitors.workspace("one more")
    visitors.sweep({str(visitor) for visitor in range(MAX_VISITORS)} - {"7"}, grace=60)
    monkeypatch.setattr("engine.store.visitors.CROWDED_GRACE", 0)
    visitors.workspace("one more")
    assert [visitor for visitor in range(MAX_VISITORS) if visitors.has_left(str(visitor))] == [7]


def test_a_new_server_clears_what_a_killed_one_left_but_not_a_living_one_s(visitors, tmp_path):
    living, abandoned = visitors.workspace("a"), tmp_path / "inktrace-visitors-killed"
    abandoned.mkdir()
    (abandoned / "claim").touch()
    Visitors().close()
    assert (living.folder.exists(), abandoned.exists()) == (True, False)
