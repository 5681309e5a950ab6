"""Whom the dashboard serves, its owner or visitors. The launcher says, the dashboard reads."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address

_VARIABLE = "INKTRACE_LAUNCH"


@dataclass(frozen=True)
class Launch:
    """How the launcher started the server: where it listens, and which galleries visitors may see."""

    address: str
    public: bool
    published: Sequence[str]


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
