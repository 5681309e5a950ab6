"""The atlas in a workspace: matrices cached in joblib, and recorded in the database."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from engine.numerals.atlas import Atlas, explore
from engine.numerals.methods import SHIPPED, Script
from engine.numerals.settings import Settings
from engine.store import Workspace
from engine.store.atlas import record_matrix


def explore_in(
    workspace: Workspace, settings: Settings, added: Sequence[Script] = (), folder: Path = SHIPPED
) -> Atlas:
    return explore(settings, added, folder, workspace.cache.fetch)


def record(atlas: Atlas, workspace: Workspace) -> None:
    """Keep the matrix in the workspace's database, once."""
    record_matrix(workspace, json.dumps(asdict(atlas.settings)), atlas.labels, atlas.rows(), atlas.newick())
