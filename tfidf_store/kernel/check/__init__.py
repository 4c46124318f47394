"""Digests, by which `check` compares the text with the index."""
