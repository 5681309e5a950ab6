"""Makes docs/screenshot.png from the synthetic demo: `python -m tests.browser.screenshot`."""

import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driving import find_chromium, running_chromium, running_dashboard, settle, visit

TARGET = Path(__file__).resolve().parents[2] / "docs" / "screenshot.png"


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        running_dashboard(Path(folder)) as dashboard,
        running_chromium(find_chromium()) as browser,
        visit(browser, dashboard.url, width=1400, height=1170) as page,
    ):
        page.goto("/")
        page.get_by_role("button", name="Word", exact=True).first.click()
        expect(page.locator(".ytick:visible")).to_have_count(6)
        expect(page.get_by_alt_text("An enrolled word")).to_have_count(6)
        settle(page)
        page.screenshot(path=TARGET, animations="disabled")


if __name__ == "__main__":
    main()
