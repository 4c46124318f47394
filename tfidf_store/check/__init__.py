"""Compares the index with the stored text."""
