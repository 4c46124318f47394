"""Metadata as columns, and sets of documents as masks."""
