"""An app's rows as documents, and how they differ from the stored ones."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from tfidf_store import validation
from tfidf_store.database.sql import Row, Sql
from tfidf_store.errors import InvalidInputError
from tfidf_store.models import Document, Progress
from tfidf_store.tables import app_tables, followed
from tfidf_store.tables.documents import Batch, is_storable_name
from tfidf_store.tables.followed import Source, value_from
from tfidf_store.thresholds import THRESHOLDS

_FIRST_KEYS = 200
_MOST_KEYS = 10_000
"""Well below SQLite's limit on parameters."""


class Difference(NamedTuple):
    """How some rows differ from their documents."""

    ids: set[str]
    """All that were compared."""
    changed: Batch
    """The documents that are new or different."""
    stored: dict[str, Row]
    gone: dict[str, int]
    """The number of each document that has no row, or none that can be indexed."""
    failed: dict[str, str]
    bad_key: str | None
    """What is wrong with a key that is NULL or not unique, if there is one."""


def id_of(key: Any) -> str:
    """Return the id of the document for a key."""
    if type(key) is bytes:
        return key.hex()
    if type(key) is str:
        return key if is_storable_name(key) else ascii(key)
    return "" if key is None else str(int(key) if type(key) is float and key.is_integer() else key)


def every_key(sql: Sql, source: Source) -> list[Any]:
    """Return the key of every row, and the ids that no row has any more."""
    app_tables.require_sound(sql, source)
    keys = list(dict.fromkeys(app_tables.keys(sql, source)))
    return [*{*followed.all_ids(sql), *followed.failed(sql)}.difference(map(id_of, keys)), *keys]


def differences(
    sql: Sql, source: Source, keys: list[Any], progress: Progress | None = None
) -> Iterator[Difference]:
    """Compare the rows that have these keys with their documents, as many at a time as fit in a batch."""
    columns = app_tables.columns(sql, source.table) if source.metadata else {}
    flags = [name for name in source.metadata if "BOOL" in columns.get(name.lower(), ("", ""))[1].upper()]
    done, step = 0, _FIRST_KEYS
    while some := keys[done : done + step]:
        failed: dict[str, str] = {}
        rows = _readable_rows(sql, source, some, failed)
        ids = [id_of(value_from(row[0])) for row in rows]
        bad_keys = _bad_keys(source, ids)
        failed |= bad_keys
        batch, size = Batch.empty(), 1
        for id, row in zip(ids, rows, strict=True):
            if id not in failed:
                try:
                    size += validation.append(batch, _document(source, flags, id, row))
                except InvalidInputError as error:
                    failed[id] = str(error)
        compared = {*map(id_of, some), *ids}
        stored = followed.stored(sql, compared)
        fresh = zip(batch.ids, batch.titles, batch.texts, batch.metadata, strict=True)
        places = [
            at for at, (id, *new) in enumerate(fresh) if id not in stored or list(stored[id][2:]) != new
        ]
        changed = Batch._make([column[at] for at in places] for column in batch)
        gone = {id: stored[id][1] for id in stored.keys() - batch.ids}
        yield Difference(compared, changed, stored, gone, failed, next(iter(bad_keys.values()), None))
        done += len(some)
        step = min(len(some) * THRESHOLDS.batch_characters // size + 1, 10 * step, _MOST_KEYS)
        if progress:
            progress(done, len(keys))


def _readable_rows(sql: Sql, source: Source, keys: list[Any], failed: dict[str, str]) -> list[Row]:
    """A select may fail on one row, as on malformed JSON. That row is found by halving."""
    try:
        return app_tables.rows(sql, source, keys)
    except app_tables.RefusedError as error:
        app_tables.require_sound(sql, source)
        if len(keys) == 1:
            failed[id_of(keys[0])] = f"the select fails on this row ({error})"
            return []
    halves = keys[: len(keys) // 2], keys[len(keys) // 2 :]
    return [row for half in halves for row in _readable_rows(sql, source, half, failed)]


def _bad_keys(source: Source, ids: list[str]) -> dict[str, str]:
    counts = Counter(ids)
    problems = {
        id: f"the key {source.id!r} is not unique: {n:,} rows have {id!r:.80}"
        for id, n in counts.items()
        if n > 1
    }
    return problems | ({"": f"the key {source.id!r} is NULL or empty in some row"} if "" in counts else {})


def _document(source: Source, flags: list[str], id: str, row: Row) -> Document:
    if type(row[0]) is bytes and id != value_from(row[0]):
        raise InvalidInputError(f"the key {source.id!r} holds NUL, or is not UTF-8")
    first_value = 2 + len(source.text)
    try:
        title = None if row[1] is None else row[1].decode()
        text = b"\n\n".join(filter(None, row[2:first_value])).decode()
        metadata = dict(zip(source.metadata, map(_as_metadata, row[first_value:]), strict=True))
    except UnicodeDecodeError as error:
        names = zip((source.title, *source.text, *source.metadata), row[1:], strict=True)
        name = next(
            name
            for name, value in names
            if type(value) is bytes and value.decode(errors="ignore").encode() != value
        )
        raise InvalidInputError(f"the column {name!r} is not UTF-8 text") from error
    for name in flags:
        if metadata[name] in (0, 1):
            metadata[name] = bool(metadata[name])
    return Document(text, id=id, title=title, metadata=metadata)


def _as_metadata(selected: Any) -> Any:
    """Text that is a JSON array or object becomes one. A BLOB becomes hex, as it does in an id."""
    if type(selected) is not bytes:
        return selected.lower() if type(selected) is str else selected
    text = selected.decode()
    if text.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text
