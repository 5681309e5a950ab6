"""What is kept on disk: records in DuckDB, and a joblib cache of what can be recomputed."""

from engine.store.workspace import Workspace

__all__ = ["Workspace"]
