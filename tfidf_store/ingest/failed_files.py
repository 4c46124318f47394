"""Giving a folder's new labels to the documents that are kept from files which cannot be read just now."""

from tfidf_store import validation
from tfidf_store.ingest.folders import Folders
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import Paths, span_of
from tfidf_store.tables import documents, origins
from tfidf_store.writing.writer import Writer


def relabel(writer: Writer, paths: Paths, folders: Folders, failed: list[str]) -> None:
    """`failed` holds the ids of files and folders. Keys that the labels do not have stay as they are."""
    sql = writer.sql
    ids = origins.times(sql, [span for id in failed for span in paths.spans(paths.path_of(id))])
    for file in origins.saved_files(sql, list(ids)).values():
        own = Options.from_json(file.options or "{}")
        labels = folders.options_of_file(paths.path_of(file.id), own).metadata or {}
        numbers = origins.read_from(sql, [span_of(file.id)])
        stored = zip(numbers, documents.field_values(sql, "metadata", numbers), strict=True)
        writer.set_metadata(
            {
                number: validation.encode_metadata(labelled, file.id)
                for number, metadata in sorted(stored)
                if (labelled := (metadata or {}) | labels) != (metadata or {})
            }
        )
