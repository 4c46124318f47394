"""Durable, exact TF-IDF and BM25 search in one SQLite file."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tfidf_store.errors import (
    CorruptStoreError,
    DocumentNotFoundError,
    InvalidInputError,
    MissingExtraError,
    ModelError,
    NotAStoreError,
    ReadOnlyError,
    StorageError,
    StoreBusyError,
    StoreError,
    StoreVersionError,
    UnreadableFileError,
)

if TYPE_CHECKING:
    from tfidf_store.analysis.analyzer import Analyzer
    from tfidf_store.backup import backup_file
    from tfidf_store.ingest.report import Report
    from tfidf_store.ingest.source_files import SourceFile
    from tfidf_store.models import Document, Heading
    from tfidf_store.rankings import BM25, Relevance, TfIdf, ranking_from
    from tfidf_store.readers.files import read_text
    from tfidf_store.readers.records.reader import read_records
    from tfidf_store.readers.values import parse_value
    from tfidf_store.search.explanation import Explanation, TermExplanation
    from tfidf_store.search.hits import Hit, Hits
    from tfidf_store.search.page import Page
    from tfidf_store.search.snippets.passage import Passage
    from tfidf_store.search.statistics import Stats
    from tfidf_store.similarity.lists import Matches
    from tfidf_store.similarity.maps import Point
    from tfidf_store.similarity.matrices import Matrix
    from tfidf_store.similarity.pairs import Duplicates
    from tfidf_store.similarity.table import Table
    from tfidf_store.similarity.weights import Term, TermWeight
    from tfidf_store.store import Store
    from tfidf_store.tables.schema import include_name

__version__ = "0.3.0"

__all__ = [
    "BM25",
    "Analyzer",
    "CorruptStoreError",
    "Document",
    "DocumentNotFoundError",
    "Duplicates",
    "Explanation",
    "Heading",
    "Hit",
    "Hits",
    "InvalidInputError",
    "Matches",
    "Matrix",
    "MissingExtraError",
    "ModelError",
    "NotAStoreError",
    "Page",
    "Passage",
    "Point",
    "ReadOnlyError",
    "Relevance",
    "Report",
    "SourceFile",
    "Stats",
    "StorageError",
    "Store",
    "StoreBusyError",
    "StoreError",
    "StoreVersionError",
    "Table",
    "Term",
    "TermExplanation",
    "TermWeight",
    "TfIdf",
    "UnreadableFileError",
    "backup_file",
    "include_name",
    "parse_value",
    "ranking_from",
    "read_records",
    "read_text",
]

# Names are imported on first use, so that `tfidf-store --help` loads nothing of the engine.
_MODULES = {
    "Analyzer": "analysis.analyzer",
    "BM25": "rankings",
    "Document": "models",
    "Duplicates": "similarity.pairs",
    "Explanation": "search.explanation",
    "Heading": "models",
    "Hit": "search.hits",
    "Hits": "search.hits",
    "Matches": "similarity.lists",
    "Matrix": "similarity.matrices",
    "Page": "search.page",
    "Passage": "search.snippets.passage",
    "Point": "similarity.maps",
    "Relevance": "rankings",
    "Report": "ingest.report",
    "SourceFile": "ingest.source_files",
    "Stats": "search.statistics",
    "Store": "store",
    "Table": "similarity.table",
    "Term": "similarity.weights",
    "TermExplanation": "search.explanation",
    "TermWeight": "similarity.weights",
    "TfIdf": "rankings",
    "backup_file": "backup",
    "include_name": "tables.schema",
    "parse_value": "readers.values",
    "ranking_from": "rankings",
    "read_records": "readers.records.reader",
    "read_text": "readers.files",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]
