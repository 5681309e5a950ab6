"""What is kept on disk: records in DuckDB, files named by their content, and a joblib cache."""

from engine.store.workspace import Workspace

__all__ = ["Workspace"]
