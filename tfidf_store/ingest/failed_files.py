"""Giving a folder's new labels to the documents that are kept from files which cannot be read just now."""

from tfidf_store import validation
from tfidf_store.ingest.folders import Folders
from tfidf_store.ingest.options import Options
from tfidf_store.ingest.paths import Paths, span_of
from tfidf_store.tables import documents, origins
from tfidf_store.writing.writer import Writer


def relabel(writer: Writer, paths: Paths, folders: Folders, failed: list[str]) -> None:
    """`failed` holds the ids of files and folders. Other keys, and those set by hand, stay as they are."""
    sql = writer.sql
    ids = origins.times(sql, [span for id in failed for span in paths.spans(paths.path_of(id))])
    for file in origins.saved_files(sql, list(ids)).values():
        own = Options.from_json(file.options or "{}")
        labels = folders.options_of_file(paths.path_of(file.id), own).metadata or {}
        numbers = origins.read_from(sql, [span_of(file.id)])
        stored = documents.field_values(sql, "metadata", numbers)
        set_keys = documents.field_values(sql, "set_keys", numbers)
        encoded = {}
        for number, metadata, keys in sorted(zip(numbers, stored, set_keys, strict=True)):
            old = metadata or {}
            new = old | {key: value for key, value in labels.items() if key not in (keys or ())}
            if new != old:
                encoded[number] = validation.encode_metadata(new, file.id)
        writer.set_metadata(encoded)
