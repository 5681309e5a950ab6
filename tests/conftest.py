from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the browser tests: two browsers on two cores starve each other into timeouts."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(
            pytest.mark.xdist_group(folder if folder == "browser" else f"{folder}-{item.path.stem}")
        )


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Every test gets an empty workspace, and no data sets."""
    monkeypatch.setenv("INKTRACE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("INKTRACE_DATA", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs real handwriting in ../shared")
    return SHARED
