"""The wheel's own files, outside the checkout. Its dependencies come from this environment."""

import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driving import running_dashboard, verdict, visit

CHECKOUT = Path(__file__).resolve().parents[2]


def test_the_wheel_has_its_theme_and_models_and_writes_nothing_beside_its_code(chromium, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--directory", tmp_path, "--target"]
    # By way of the source archive, as a release is built.
    subprocess.run([*build, "sdist"], cwd=CHECKOUT, check=True, capture_output=True)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as source:
        source.extractall(tmp_path / "source", filter="data")
    subprocess.run([*build, "wheel"], cwd=next(tmp_path.glob("source/*")), check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    installed = set(site.rglob("*"))
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    settings = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "", "ORT_DISABLE_TELEMETRY": ""}
    settings |= {name: str(elsewhere) for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME")}

    with (
        running_dashboard(tmp_path, environment=settings) as dashboard,
        visit(chromium, dashboard.url) as page,
    ):
        page.goto("/")
        page.get_by_role("button", name="Word", exact=True).first.click()
        expect(verdict(page)).to_have_text("Synthetic hand A")
        expect(page.get_by_test_id("stSidebar")).to_have_css("background-color", "rgb(24, 33, 58)")

    written = set(site.rglob("*")) - installed
    # Python's bytecode shows that it was this copy that ran.
    assert site / "dashboard" / "__pycache__" in written
    assert [path for path in written if "__pycache__" not in path.parts] == []
    # Libraries that send statistics, as ONNX Runtime does unless told not to, keep their identifiers here.
    assert list(elsewhere.iterdir()) == []
