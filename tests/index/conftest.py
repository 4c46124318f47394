import pytest

from tfidf_store.thresholds import THRESHOLDS

SMALL_THRESHOLDS = {
    "batch_characters": 2000,
    "log_tokens": 700,
    "kept_log_entries": 40,
    "segment_occurrences": 400,
    "sorted_occurrences": 150,
    "row_bytes": 40,
    "merged_bytes": 4000,
    "flush_tolerance": 0.85,
    "reader_tolerance": 0.75,
    "patched_share": 0.6,
    "lookup_postings": 0,
    "cache_bytes": 60_000,
    "rows_per_read": 3,
    "directory_bytes": 30,
    "tokens_per_read": 400,
    "window_documents": 16,
    "separate_terms": 4,
    "leading_filter_share": 0.2,
}


@pytest.fixture
def small_thresholds(monkeypatch):
    """Make a store of a hundred documents flush, merge, prune, patch, rescore and evict."""
    for name, value in SMALL_THRESHOLDS.items():
        monkeypatch.setattr(THRESHOLDS, name, value)
    monkeypatch.setattr("tfidf_store.tables.generation.ARRAY_PAGE_BYTES", 64)
