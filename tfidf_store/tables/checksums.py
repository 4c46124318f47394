"""SQLite has no checksums, so users' data carries a CRC-32, by which `check` finds any changed byte."""

from collections.abc import Iterable, Sequence
from zlib import crc32


def of_documents(texts: list[bytes], columns: Iterable[Sequence[str | int | None]]) -> list[int]:
    """Return the CRC of each text, continued over the document's other columns as text. None adds nothing."""
    sums = list(map(crc32, texts))
    for column in filter(any, columns):
        if type(column[0]) is not str or None in column:
            column = [value if isinstance(value, str) else f"{value:d}" if value else "" for value in column]
        sums = list(map(crc32, map(str.encode, column), sums))  # type: ignore[arg-type]
    return sums


def of_metadata(numbers: Iterable[int], encoded: Iterable[bytes]) -> list[int]:
    """The CRC starts from the document's number, so metadata cannot pass to another document unnoticed."""
    return list(map(crc32, encoded, numbers))
