"""Moved to tfidf_store.forks."""

from tfidf_store.forks import Lock

__all__ = ["Lock"]
