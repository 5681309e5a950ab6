"""The workspace: DuckDB records and the joblib cache."""
