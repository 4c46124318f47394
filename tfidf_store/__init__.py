"""Durable, exact TF-IDF and BM25 search in one SQLite file."""
