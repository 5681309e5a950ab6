"""Whom the dashboard serves, its owner or visitors. The launcher says, the dashboard reads."""

import json
import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address

_VARIABLE = "INKTRACE_LAUNCH"


@dataclass(frozen=True)
class Launch:
    """How the server started: where it listens, the galleries that visitors see, and the owner's token."""

    address: str
    public: bool
    published: Sequence[str]
    token: str = field(default_factory=secrets.token_urlsafe, repr=False)

    def url(self, port: int) -> str:
        """The address to open. Only the owner's holds the token."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.address, self.address)
        origin = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        return origin if self.public else f"{origin}/?token={self.token}"


def announce(launch: Launch) -> None:
    os.environ[_VARIABLE] = json.dumps(vars(launch))


def announced() -> Launch | None:
    """None when the server was started some other way."""
    return Launch(**json.loads(os.environ[_VARIABLE])) if _VARIABLE in os.environ else None


def is_loopback(host: str | None) -> bool:
    """Whether a name or address can only mean this machine. Other names are never looked up."""
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False
