"""Data sets: catalogue, readers and downloads."""
