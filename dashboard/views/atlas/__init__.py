"""The panels of the Atlas page."""
