"""Who may come in. The gate stands before every route: pages, the websocket, uploads and media."""

import secrets
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from dashboard.server.visit import VISIT_COOKIE, is_public, new_visitor
from engine.hosting import announced, is_loopback

# What proxies and tunnels add: RFC 7239, RFC 9110, and the vendors' own.
_FORWARDING = ("forwarded", "x-forwarded", "x-original-", "via", "cf-", "tailscale-", "ngrok-")
_FORWARDED_ADDRESS = ("real-ip", "client-ip")

_OWNER_ONLY = (
    "This Inktrace serves only its owner, on the machine where it runs. "
    "To serve others, or through a proxy, start it with: inktrace --public"
)
_LOCKED = """<!doctype html><html lang="en"><title>Inktrace</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 1.05rem/1.5 system-ui; max-width: 32rem; margin: 15vh auto; padding: 0 1rem">
<h1 style="font-family: serif">This Inktrace needs its token</h1>
<p>Open the whole address that <code>inktrace</code> printed in its terminal, or paste the part after
<code>?token=</code> here. It is new at each start, and keeps other accounts on this machine out.</p>
<form><input name="token" aria-label="Token" autocomplete="off" required> <button>Open</button></form>"""


class Gate:
    """ASGI middleware that answers 403 to a request that there is a reason against."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] == "lifespan":
            pass
        elif reason := refusal(scope, is_public()):
            answer = _refused(scope, PlainTextResponse(reason, HTTPStatus.FORBIDDEN))
        elif is_public():
            send = _naming_visitor(HTTPConnection(scope), send)
        else:
            answer = _without_token(HTTPConnection(scope)) or answer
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


def _without_token(request: HTTPConnection) -> ASGIApp | None:
    """None lets the request in. A token in the address is moved to a cookie, out of sight and of history."""
    launch = announced()
    token = launch.token.encode() if launch else secrets.token_bytes()
    # Browsers send a host's cookies to all of its ports, and each dashboard has a token of its own.
    cookie = f"inktrace-token-{request.scope['server'][1]}"
    given = request.query_params.get("token", "").strip()
    if request.scope["type"] == "http" and secrets.compare_digest(given.encode(), token):
        onward = RedirectResponse(request.url.remove_query_params("token"), HTTPStatus.SEE_OTHER)
        onward.set_cookie(cookie, given, httponly=True)
        return onward
    known = secrets.compare_digest(request.cookies.get(cookie, "").encode(), token)
    if known or request.scope["path"] == "/_stcore/health":
        return None
    return _refused(request.scope, HTMLResponse(_LOCKED, HTTPStatus.FORBIDDEN))


def _naming_visitor(request: HTTPConnection, send: Send) -> Send:
    """A browser's first page brings it a cookie, so that its visit outlasts a reload."""
    if VISIT_COOKIE in request.cookies or "text/html" not in request.headers.get("accept", ""):
        return send
    secure = "; Secure" if request.headers.get("x-forwarded-proto", request.url.scheme) == "https" else ""
    cookie = f"{VISIT_COOKIE}={new_visitor()}; Path=/; HttpOnly; SameSite=Lax{secure}"

    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            # A shared cache would hand one visit to everybody.
            others = [pair for pair in message["headers"] if pair[0] != b"cache-control"]
            message["headers"] = [*others, (b"cache-control", b"no-store"), (b"set-cookie", cookie.encode())]
        await send(message)

    return sending


def _refused(scope: Scope, response: ASGIApp) -> ASGIApp:
    return response if scope["type"] == "http" else WebSocketClose(1008)


def _name(host: str) -> str | None:
    """A Host header without its port."""
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
