"""SQLite has no checksums, so users' data carries a CRC-32, by which `check` finds any changed byte."""

from collections.abc import Iterable, Sequence
from typing import Any
from zlib import crc32

from tfidf_store.kernel import Packed, zeros


def of_documents(texts: list[bytes], columns: Iterable[Sequence[str | int | None]]) -> list[int]:
    """Return the CRC of each text, continued over the document's other columns as text. None adds nothing."""
    sums = list(map(crc32, texts))
    for column in filter(any, columns):
        if type(column[0]) is not str or None in column:
            column = [value if isinstance(value, str) else f"{value:d}" if value else "" for value in column]
        sums = list(map(crc32, map(str.encode, column), sums))  # type: ignore[arg-type]
    return sums


def of_packed(columns: dict[str, Packed], doc_count: int) -> Any:
    """Return the same for stored documents, given the columns that hold something."""
    sums = zeros("Q", doc_count)
    for name in ("text", "id", "title", "source", "name", "line", "page", "is_chunk", "overlap"):
        if name in columns:
            columns[name].continue_crcs(sums)
    return sums


def of_metadata(numbers: Iterable[int], encoded: Iterable[bytes]) -> list[int]:
    """The CRC starts from the document's number, so metadata cannot pass to another document unnoticed."""
    return list(map(crc32, encoded, numbers))
