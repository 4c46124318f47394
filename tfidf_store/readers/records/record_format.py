"""From a record to a document, and from a document to a record that gives it back."""

import json
import math
from typing import Any

from tfidf_store.models import (
    MAX_DOCUMENT_CHARACTERS,
    MAX_METADATA_CHARACTERS,
    MAX_METADATA_DEPTH,
    Document,
    Metadata,
)
from tfidf_store.readers.records.blocks import BadRecordError
from tfidf_store.readers.records.column_types import CellReader
from tfidf_store.readers.records.fields import FieldRoles

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def export_line(document: Document) -> str:
    """Return one line of JSON Lines, with its line break.

    Where the document comes from is written under "$" names, as people's records often have a "source"
    or a "page" that is metadata.
    """
    record: dict[str, Any] = {
        "id": document.id,
        "title": document.title,
        "text": document.text,
        "metadata": document.metadata,
        "$source": document.source,
        "$line": document.line,
        "$page": document.page,
    }
    if document.is_chunk:
        record["$chunk"] = True
    if document.overlap:
        record["$overlap"] = document.overlap
    if document.headings:
        record["$headings"] = document.headings
    return _encode(record) + "\n"


def to_document(
    record: dict[str, Any], roles: FieldRoles, source: str, line: int, columns: dict[str, CellReader] | None
) -> Document:
    """This runs for every record, so the usual one, all strings, passes without a further call.

    `columns` is given for the row of a table, whose cells are all text.
    """
    id_key, title_key, text_keys, other_keys = roles
    text = record[text_keys[0]]
    if type(text) is not str or len(text_keys) > 1:
        text = _as_text([record[key] for key in text_keys], "text")
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise BadRecordError(f"the text is too large (over {MAX_DOCUMENT_CHARACTERS:,} characters); split it")

    id = None if id_key is None else record[id_key]
    document = Document(text, id=id if type(id) is str else _as_id(id), source=source, line=line)
    if title_key is not None and (title := record[title_key]) is not None:
        document.title = _as_text(title, "title") if columns is None else title or None
    if other_keys:
        if columns is not None:
            document.metadata = {key: columns[key](record[key]) for key in other_keys}
        else:
            others = {key: record[key] for key in other_keys}
            if "$source" in others:
                _restore_origin(document, others)
            document.metadata = _flattened(others)
        if _least_size(document.metadata, depth=1) > MAX_METADATA_CHARACTERS:
            raise BadRecordError(
                f"the metadata is too large (over {MAX_METADATA_CHARACTERS:,} characters);"
                " name long fields with `text=`"
            )
    return document


def _as_text(value: Any, part: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n\n".join(filter(None, (_as_text(item, part) for item in value)))
    if value is None:
        return ""
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return str(value)
    nested = ", or if this record wraps the others, save their list alone" if type(value) is dict else ""
    raise BadRecordError(
        f"the {part} is {_described(value)}, not text; name another field with `{part}=`{nested}"
    )


def _as_id(value: Any) -> str | None:
    match value:
        case None:
            return None
        case {"$oid": str(mongo_id)}:
            return mongo_id
        case int() | float() if not isinstance(value, bool) and value % 1 == 0:
            return str(int(value))
    raise BadRecordError(
        f"the id is {_described(value)}, not text or an integer; name another field with `id=`"
    )


def _described(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return json.dumps(value)


def _restore_origin(document: Document, fields: dict[str, Any]) -> None:
    match fields.pop("$source"), fields.pop("$line", None), fields.pop("$page", None):
        case (str() | None as source, int() | None as line, int() | None as page):
            document.source, document.line, document.page = source, line, page
            document.is_chunk = fields.pop("$chunk", None) is True
            document.overlap = fields.pop("$overlap", 0)
            document.headings = fields.pop("$headings", ())
        case _:
            raise BadRecordError("$source must be text, and $line and $page integers; correct or remove them")


def _flattened(fields: dict[str, Any]) -> Metadata:
    """Merge a "metadata" object with the fields beside it."""
    if not isinstance(fields.get("metadata"), dict | None):
        return fields
    inner = fields.pop("metadata", None) or {}
    for key in fields:
        if key in inner and inner[key] != fields[key]:
            raise BadRecordError(f"{key!r} has one value in 'metadata' and another beside it; rename one")
    return fields | inner


def _least_size(container: dict[str, Any] | list[Any], depth: int) -> int:
    """Return a lower bound of the size as JSON, refusing what no store can hold."""
    if depth > MAX_METADATA_DEPTH:
        raise BadRecordError(f"the metadata is nested over {MAX_METADATA_DEPTH} deep; flatten it")
    size = len(container) + (sum(map(len, container)) if isinstance(container, dict) else 0)
    for value in container.values() if isinstance(container, dict) else container:
        if type(value) is str:
            size += len(value)
        elif type(value) is dict or type(value) is list:
            size += _least_size(value, depth + 1)
        elif type(value) is float and not math.isfinite(value):
            raise BadRecordError(f"the metadata holds {json.dumps(value)}; write null or a finite number")
    return size
