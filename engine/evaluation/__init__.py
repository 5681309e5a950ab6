"""The protocols that measure a model on writers whom it never saw, and their measures."""
