"""Whose workspace a page works in."""

from dashboard.gate import is_public
from engine.places import home
from engine.store.workspace import Workspace

__all__ = ["is_public", "workspace"]


def workspace() -> Workspace:
    return Workspace(home())
