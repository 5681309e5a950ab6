"""From a file to clean ink: pages, lines, words and fragments."""
