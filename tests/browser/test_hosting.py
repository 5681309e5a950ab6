"""Every request here goes to a server that the test started on 127.0.0.1."""

import http.client
import time
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from engine.data.synthetic import draw_page
from engine.store import Workspace
from engine.writers.gallery import Gallery
from tests.browser.driving import (
    enrol,
    open_page,
    png,
    running_dashboard,
    upload,
    verdict,
    visit,
)

HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


def status(url, path, headers, method="GET"):
    with closing(http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)) as connection:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status


@pytest.fixture(scope="module")
def hosted(chromium, tmp_path_factory):
    """A public server whose owner has a private gallery and a published one, and which forgets in seconds."""
    folder = tmp_path_factory.mktemp("hosted")
    (folder / "tmp").mkdir()
    for hand, (gallery, writer) in enumerate([("default", "Private"), ("shown", "Published")]):
        Gallery(gallery, Workspace(folder / "home")).enrol(writer, draw_page(hand, 0, lines=2))
    settings = {"TMPDIR": str(folder / "tmp"), "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "4"}
    with running_dashboard(folder, "--public", "--publish", "shown", environment=settings) as dashboard:
        yield dashboard


def visits(hosted):
    return list(hosted.home.parent.glob("tmp/*/visit-*"))


@pytest.mark.parametrize("foreign", [{"Host": "demo.example"}, {"X-Forwarded-For": "192.0.2.1"}])
@pytest.mark.parametrize(
    ("path", "headers", "usual"),
    [
        ("/", {}, 200),
        ("/_stcore/health", {}, 200),
        ("/media/0.png", {}, 404),
        ("/_stcore/stream", HANDSHAKE, 101),
    ],
)
def test_only_a_public_server_answers_through_a_proxy(server, hosted, foreign, path, headers, usual):
    assert status(server.url, path, headers) == usual
    assert status(server.url, path, headers | foreign) == 403
    assert status(hosted.url, path, headers | foreign) == usual


def test_a_visitor_sees_only_what_is_published_and_changes_only_a_copy(chromium, hosted):
    with visit(chromium, hosted.url) as page:
        page.goto("/")
        page.get_by_role("button", name="Page", exact=True).click()
        expect(verdict(page)).to_have_text("Synthetic hand D")
        expect(page.get_by_role("link", name="Train")).to_have_count(0)

        open_page(page, "Writers")
        expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()
        page.get_by_role("combobox", name="Gallery").click()
        expect(page.get_by_role("option")).to_have_text(["My gallery", "shown", "Demo: synthetic hands"])
        page.get_by_role("option", name="shown").click()
        page.get_by_role("button", name="Remove").click()
        page.get_by_role("dialog").get_by_role("button", name="Remove").click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()
    assert [writer.name for writer in Gallery("shown", Workspace(hosted.home)).writers()] == ["Published"]


def test_ten_visitors_at_once_get_their_own_answers_and_leave_nothing(chromium, hosted):
    with ExitStack() as stack:
        pages = [stack.enter_context(visit(chromium, hosted.url, 800, 640)) for _ in range(10)]
        for page in pages:
            page.goto("/writers", wait_until="commit")
        for hand, page in enumerate(pages):
            enrol(page, f"Visitor {hand}", png("known.png", draw_page(hand, 0, lines=2)))
        for page in pages:
            expect(page.get_by_text("Enrolled Visitor")).to_be_visible()
            open_page(page, "Identify")
        for hand, page in enumerate(pages):
            upload(page, png("asked.png", draw_page(hand, 1, lines=1)))
        for hand, page in enumerate(pages):
            expect(page.locator(".verdict:not(.none)")).to_contain_text(f"Visitor {hand}")
            expect(page.get_by_text("This gallery has 1 writer.")).to_be_visible()
        assert len(visits(hosted)) == 10
    deadline = time.monotonic() + 60
    while visits(hosted) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert visits(hosted) == []
