"""Who may come in. The gate stands before every route: pages, the websocket, uploads and media."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from dashboard.server.visit import is_public, visitors
from engine.hosting import is_loopback

# What proxies and tunnels add: RFC 7239, RFC 9110, and the vendors' own.
_FORWARDING = ("forwarded", "x-forwarded", "x-original-", "via", "cf-", "tailscale-", "ngrok-")
_FORWARDED_ADDRESS = ("real-ip", "client-ip")

_OWNER_ONLY = (
    "This Inktrace serves only its owner, on the machine where it runs. "
    "To serve others, or through a proxy, start it with: inktrace --public"
)


class Gate:
    """ASGI middleware that answers 403 to a request that there is a reason against."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan" and (reason := refusal(scope, is_public()) or _over_quota(scope)):
            answer = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send)


def refusal(scope: Scope, public: bool) -> str | None:
    headers = Headers(scope=scope)
    hosts = headers.getlist("host")
    # Streamlit would look up this machine's public address to judge a foreign origin.
    if "origin" in headers and headers["origin"].partition("://")[2] not in hosts:
        return "Inktrace answers only its own pages. A proxy must pass the Host header on."
    if public:
        return None
    forwarded = any(name.startswith(_FORWARDING) or name.endswith(_FORWARDED_ADDRESS) for name in headers)
    peer = scope["client"][0] if scope.get("client") else None
    local = len(hosts) == 1 and is_loopback(_name(hosts[0])) and is_loopback(peer)
    return None if local and not forwarded else _OWNER_ONLY


def _over_quota(scope: Scope) -> str | None:
    _, uploading, rest = scope["path"].partition("/_stcore/upload_file/")
    if not (uploading and scope.get("method") == "PUT" and is_public()):
        return None
    size = Headers(scope=scope).get("content-length", "")
    if size.isdecimal() and visitors().admit_upload(rest.partition("/")[0], int(size)):
        return None
    return "This visit has used up its share of uploads. Reload the page to start another."


def _name(host: str) -> str | None:
    """A Host header without its port."""
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
