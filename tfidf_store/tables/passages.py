"""A collection's model, its documents' passages, and their vectors. Nothing here needs the model itself.

A model's passages are fixed spans, cut once for each document. A hit's `Passage` is chosen for a query.
"""

import struct
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple
from zlib import crc32

from tfidf_store.database.sql import Row, Sql, column_of
from tfidf_store.errors import CorruptStoreError
from tfidf_store.tables import documents
from tfidf_store.tables.compiled import passages as statements
from tfidf_store.tables.format import first_number
from tfidf_store.tables.inserts import insert_rows
from tfidf_store.tables.log import new_stamp
from tfidf_store.thresholds import THRESHOLDS

_PLACE = struct.Struct("<3q")


class DamagedVectorsError(CorruptStoreError):
    """Reindexing runs no model, so the cause ends with what mends this."""

    def __str__(self) -> str:
        return f"the store is damaged: {self.cause}"


class SavedModel(NamedTuple):
    name: str
    """A name on Hugging Face, a folder's absolute path, or a function's name followed by `()`."""
    fingerprint: str
    probe: bytes
    """Its vector for a fixed sentence."""
    level: float
    """The cosine that it gives to unrelated texts."""
    epoch: int = 0
    passage_count: int = 0
    """How many rows of passages there should be, those of removed documents included."""
    swept_count: int = 0
    """How many the last sweep left."""


class EmbeddedSpan(NamedTuple):
    document: int
    start: int
    stop: int
    key: str


def model(sql: Sql) -> SavedModel | None:
    if not (rows := sql.rows(statements.MODEL)):
        return None
    saved = SavedModel(*rows[0])
    if list(map(type, saved)) != [str, str, bytes, float, int, int, int] or not 0 <= saved.level < 1:
        raise DamagedVectorsError("the record of its model cannot be read; drop the model, and embed again")
    return saved


def has_model(sql: Sql, collection: int) -> bool:
    return bool(sql.run(statements.HAS_MODEL, {"collection": collection}))


def set_model(sql: Sql, new: SavedModel) -> None:
    """Make every document pending. The embeddings stay until the next sweep, and may be used again."""
    sql.rows(statements.SET_MODEL, **new._asdict())
    sql.rows(statements.CLEAR_PASSAGES)
    sql.rows(statements.NEW_EPOCH)


def drop_model(sql: Sql) -> None:
    sql.rows(statements.DROP_MODEL)
    sql.rows(statements.CLEAR_PASSAGES)
    sweep(sql)


def sweep(sql: Sql) -> None:
    """Delete the passages of removed documents, and the embeddings that no passage has."""
    for statement in statements.SWEEP:
        sql.rows(statement)


def pending(sql: Sql, first: int = 0) -> list[int]:
    """Return the documents, from a number on, that have no passages yet."""
    return column_of(sql.rows(statements.PENDING, first=max(first, first_number(sql.collection))))


def pending_among(sql: Sql, numbers: Sequence[int]) -> dict[int, int]:
    """Return the checksum of each of these documents that is there, and has no passages yet."""
    return dict(sql.rows_for(statements.PENDING_AMONG, numbers))


def live_count(sql: Sql) -> int:
    return int(sql.rows(statements.LIVE_COUNT)[0][0])


def last_document(sql: Sql) -> int:
    return sql.rows(statements.LAST_DOCUMENT)[0][0] or 0


def last_stamp(sql: Sql) -> int | None:
    return next((stamp for _, stamp in sql.rows(statements.LAST_PASSAGE)), None)


def holds(sql: Sql, number: int, stamp: int) -> bool:
    """Say whether the connection sees a passage, and so all those of its epoch that came before."""
    return sql.rows(statements.STAMP, number=number) == [(stamp,)]


def embeddings(sql: Sql, keys: Sequence[str]) -> dict[str, bytes]:
    """Return the vector of each key that has a sound one."""
    found = sql.rows_for(statements.WITH_KEYS, keys)
    return {key: vector for key, _, vector, checksum in found if crc32(vector) == checksum}


def add(sql: Sql, passages: Sequence[EmbeddedSpan], vectors: Mapping[str, bytes]) -> None:
    """Append passages, and those of their vectors that the store lacks."""
    keys = list(dict.fromkeys(each.key for each in passages))
    found, stored = {row[0]: row[1:] for row in sql.rows_for(statements.WITH_KEYS, keys)}, {}
    free_numbers = count(sql.rows(statements.LAST_EMBEDDING)[0][0] + 1)
    for key in keys:
        number, vector, checksum = found.get(key) or (next(free_numbers), b"", None)
        if crc32(vector) != checksum:  # A damaged one keeps its number, since older passages name it.
            vector = vectors[key]
            sql.rows(statements.ADD_EMBEDDING, number=number, key=key, vector=vector, checksum=crc32(vector))
        stored[key] = number, vector
    first = (
        next((number for number, _ in sql.rows(statements.LAST_PASSAGE)), first_number(sql.collection)) + 1
    )
    insert_rows(
        sql,
        statements.ADD_PASSAGE,
        number=range(first, first + len(passages)),
        stamp=[new_stamp()] * len(passages),
        document=[each.document for each in passages],
        start=[each.start for each in passages],
        stop=[each.stop for each in passages],
        embedding=[stored[each.key][0] for each in passages],
        checksum=[_checksum(*each[:3], stored[each.key][1]) for each in passages],
    )
    sql.rows(statements.COUNT_ADDED, added=len(passages))


def batches(sql: Sql, after: int = 0) -> Iterator[list[Row]]:
    """Yield the later passages: each one's number, stamp, document, start, stop, vector and checksum."""
    after = max(after, first_number(sql.collection))
    while rows := sql.rows(statements.AFTER, after=after, count=THRESHOLDS.passages_per_block):
        yield rows
        after = max(after + 1, rows[-1][0])


def is_sound(row: Row) -> bool:
    try:
        return bool(_checksum(row[2], row[3], row[4], row[5]) == row[6])
    except struct.error:
        return False


def problems(sql: Sql) -> list[str]:
    """Return what is wrong with the vectors. A document that is only waiting for its own is no problem."""
    saved, total, damaged, found = model(sql), 0, set(), []
    for rows in batches(sql):
        total += len(rows)
        damaged |= {row[2] for row in rows if not is_sound(row)}
    if total != (saved.passage_count if saved else 0):
        found.append("some passages are missing or belong to no model; run embed to mend them")
    if damaged:
        numbers = sorted(number for number in damaged if type(number) is int)
        ids = filter(None, documents.field_values(sql, "id", numbers))
        named = documents.listed(list(ids)) or "a removed document"
        found.append(f"a vector of {named} is missing or damaged; run embed to compute it again")
    return found


def _checksum(document: int, start: int, stop: int, vector: bytes) -> int:
    return crc32(vector, crc32(_PLACE.pack(document, start, stop)))
