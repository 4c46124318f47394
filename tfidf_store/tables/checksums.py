"""SQLite has no checksums, so users' data carries a CRC-32, by which any changed byte is found."""

from collections.abc import Iterable, Sequence
from zlib import crc32

from tfidf_store.database.sql import Row


def of_documents(
    texts: list[bytes], columns: Iterable[Sequence[str | int | None]], headings: list[bytes | None]
) -> list[int]:
    """Return the CRC of each text, continued over the other columns as text, and the headings."""
    sums = list(map(crc32, texts))
    for column in filter(any, columns):
        if type(column[0]) is not str or None in column:
            column = [value if isinstance(value, str) else f"{value:d}" if value else "" for value in column]
        sums = list(map(crc32, map(str.encode, column), sums))  # type: ignore[arg-type]
    return list(map(crc32, [each or b"" for each in headings], sums)) if any(headings) else sums


def of_metadata(number: int, encoded: bytes) -> int:
    """The CRC starts from the document's number, so metadata cannot pass to another document unnoticed."""
    return crc32(encoded, number & 0xFFFFFFFF)


def is_sound(row: Row) -> bool:
    """Say whether a stored document, apart from its metadata, has the checksum that `of_documents` gave."""
    id, source, line, page, title, _, text, is_chunk, overlap, name, checksum, _, _, headings = row
    if id is None or text is None:
        return False
    crc = crc32(id.encode() if type(id) is str else id, crc32(text))
    if title or source or name:
        crc = crc32(b"".join(filter(None, (title, source, name))), crc)
    if line or page or is_chunk or overlap:
        crc = crc32(f"{line or ''}{page or ''}{is_chunk or ''}{overlap or ''}".encode(), crc)
    if headings:
        crc = crc32(headings, crc)
    return crc == checksum  # type: ignore[no-any-return]


def is_sound_metadata(number: int, encoded: bytes | None, checksum: int | None) -> bool:
    return checksum is None if encoded is None else of_metadata(number, encoded) == checksum
