"""Training the page reader, on real pages and on pages composed with exact labels."""
