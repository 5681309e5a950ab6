"""The Writers page."""
