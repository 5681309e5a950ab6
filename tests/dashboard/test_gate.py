"""The rules are checked on requests held in memory: nothing is sent anywhere."""

import pytest
import streamlit as st

from dashboard.server.gate import refusal
from dashboard.server.visit import is_public
from engine.hosting import Launch, announce


def request(host="127.0.0.1:8501", peer="127.0.0.1", **headers):
    pairs = [("host", host), *((name.replace("_", "-"), value) for name, value in headers.items())]
    return {"type": "http", "client": (peer, 1), "headers": [(k.encode(), v.encode()) for k, v in pairs]}


@pytest.fixture
def started(monkeypatch):
    """Set how the server was started, and put it back afterwards."""
    monkeypatch.setattr("os.environ", {})
    before = st.get_option("server.address")

    def start(mode, address):
        monkeypatch.setattr(st.config, "_server_mode", mode)
        st.config.set_option("server.address", address)

    yield start
    st.config.set_option("server.address", before)


@pytest.mark.parametrize("host", ["127.0.0.1:8501", "localhost", "LOCALHOST:80", "[::1]:8501"])
def test_the_owner_comes_in_under_any_local_name(host):
    assert refusal(request(host, origin=f"http://{host}"), public=False) is None


@pytest.mark.parametrize(
    "host", ["demo.example", "192.0.2.1:8501", "127.0.0.1.example", "localhost.example", "0.0.0.0", "[", ""]
)
def test_a_foreign_host_is_for_visitors_only(host):
    assert "--public" in refusal(request(host), public=False)
    assert refusal(request(host), public=True) is None


@pytest.mark.parametrize(
    "header", ["forwarded", "x_forwarded_for", "x_forwarded_host", "x_real_ip", "via", "cf_connecting_ip"]
)
def test_a_forwarded_request_is_for_visitors_only(header):
    assert "--public" in refusal(request(**{header: "127.0.0.1"}), public=False)
    assert refusal(request(**{header: "127.0.0.1"}), public=True) is None


def test_a_peer_on_another_machine_is_not_the_owner_whatever_it_claims():
    assert refusal(request(peer="192.0.2.1"), public=False)


@pytest.mark.parametrize("public", [False, True])
@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1:9999", "null"])
def test_another_site_s_page_is_refused(origin, public):
    assert refusal(request(origin=origin), public)


@pytest.mark.parametrize(
    ("address", "public"),
    [("127.0.0.1", False), ("::1", False), ("0.0.0.0", True), ("::", True), ("192.0.2.1", True), ("", True)],
)
def test_listening_beyond_loopback_means_public_however_it_was_started(started, address, public):
    started("starlette-app", address)
    assert is_public() == public
    started("asgi-server", "127.0.0.1")
    announce(Launch(address, public=False, published=[]))
    assert is_public() == public


@pytest.mark.parametrize("mode", ["asgi-server", "asgi-mounted"])
def test_an_unknown_server_is_taken_as_public(started, mode):
    started(mode, "127.0.0.1")
    assert is_public()
