"""Every request here goes to a server that the test started on 127.0.0.1."""

import http.client
import time
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit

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
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status


def cookie(server):
    address = urlsplit(server.url)
    return {"Cookie": f"inktrace-token-{address.port}={address.query.removeprefix('token=')}"}


def watch_sockets(page):
    """Chromium's offline mode only stalls a websocket, so the server would not know that it had gone."""
    page.add_init_script("""WebSocket = class extends WebSocket {
        constructor(url, protocols) { super(window.cut ? `${url}-cut` : url, protocols);
            window.socket = this }
    }""")


@contextmanager
def offline(page):
    page.evaluate("cut = true, socket.close()")
    expect(page.get_by_test_id("stApp")).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    yield
    page.evaluate("cut = false")


@pytest.fixture(scope="module")
def hosted(chromium, tmp_path_factory):
    """A public server whose owner has a private gallery and a published one, and which forgets in seconds."""
    folder = tmp_path_factory.mktemp("hosted")
    (folder / "tmp").mkdir()
    for hand, (gallery, writer) in enumerate([("default", "Private"), ("shown", "Published")]):
        Gallery(gallery, Workspace(folder / "home")).enrol(writer, draw_page(hand, 0, lines=2))
    settings = {"TMPDIR": str(folder / "tmp"), "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "24"}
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
    headers = headers | cookie(server)
    assert status(server.url, path, headers) == usual
    assert status(server.url, path, headers | foreign) == 403
    assert status(hosted.url, path, headers | foreign) == usual


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/?token=wrong", {}),
        ("/?token=%C3%A9", {}),
        ("/media/0.png", {}),
        ("/_stcore/stream", HANDSHAKE),
    ],
)
def test_the_owner_s_dashboard_answers_nobody_without_its_token(server, path, headers):
    assert status(server.url, path, headers) == 403


def test_the_printed_address_lets_the_owner_in_and_its_token_leaves_the_address_bar(chromium, server):
    origin = server.url.partition("/?")[0]
    with visit(chromium, origin) as page:
        page.goto("/")
        expect(page.locator("h1")).to_have_text("This Inktrace needs its token")
        page.goto(server.url)
        expect(page.locator("h1")).to_have_text("Who wrote this?")
        assert page.url == f"{origin}/"


def test_a_job_and_a_visit_outlast_a_break_and_a_reload_until_the_visitor_ends_them(chromium, hosted):
    with visit(chromium, hosted.url) as page:
        watch_sockets(page)
        page.goto("/group")
        upload(page, *(png(f"{seed}.png", draw_page(seed % 2, seed, lines=2)) for seed in range(12)))
        page.get_by_role("button", name="Group the pages").click()
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        with offline(page):
            page.wait_for_timeout(1000)
        expect(page.get_by_text("in 12 pages")).to_be_visible()
        page.locator(".st-key-group-1").get_by_role("button", name="Enrol").click()
        expect(page.get_by_text("Enrolled as Hand 1")).to_be_visible()

        page.goto("/writers")
        expect(page.locator(".st-key-writer-card")).to_contain_text("Hand 1")
        before = len(visits(hosted))
        page.get_by_role("button", name="End my visit").click()
        page.get_by_role("button", name="End it").click()
        expect(page.locator("h1")).to_have_text("Your visit has ended")
        assert len(visits(hosted)) < before


def test_only_uploads_that_are_still_held_count_against_the_quota(chromium, hosted, tmp_path):
    for name in "abcd":
        (tmp_path / f"{name}.png").write_bytes(bytes(35_000_000))
    with visit(chromium, hosted.url) as page:
        page.goto("/batch")
        for name in "abc":
            upload(page, tmp_path / f"{name}.png")
        expect(page.get_by_text("A visit can hold 100 MB of uploads")).to_be_visible()
        for name in "ca":
            page.get_by_role("button", name=f"Remove {name}.png").click()
        with page.expect_response(lambda response: response.request.method == "PUT") as answer:
            upload(page, tmp_path / "d.png")
        assert answer.value.ok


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


def test_several_visitors_at_once_get_their_own_answers_and_leave_nothing(chromium, hosted):
    with ExitStack() as stack:
        pages = [stack.enter_context(visit(chromium, hosted.url, 800, 640)) for _ in range(3)]
        watch_sockets(pages[0])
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
        assert len(visits(hosted)) >= len(pages)

        # One stays away for too long, and the others leave.
        for page in pages[1:]:
            page.goto("about:blank")
        with offline(page := pages[0]):
            deadline = time.monotonic() + 60
            while visits(hosted) and time.monotonic() < deadline:
                page.wait_for_timeout(200)
            assert visits(hosted) == []
        page.get_by_role("button", name="Start a new visit").click()
        expect(page.get_by_text("Nobody is enrolled in this gallery")).to_be_visible()
