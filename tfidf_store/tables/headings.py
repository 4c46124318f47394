"""A document's headings as one BLOB, from which a snippet can take their places without reading the rest.

It holds these, the numbers as 32 bits each:

    the number of headings; each one's start and end; each one's level; the titles in UTF-8, with 0xFE between
"""

from array import array
from collections.abc import Sequence

from tfidf_store.errors import CorruptStoreError
from tfidf_store.models import Heading

_BETWEEN_TITLES = b"\xfe"
_NO_SPANS = array("I")


def pack(headings: Sequence[Heading]) -> bytes:
    numbers = array("I", [len(headings)])
    numbers.extend(place for heading in headings for place in (heading.start, heading.end))
    numbers.extend(heading.level for heading in headings)
    return numbers.tobytes() + _BETWEEN_TITLES.join(heading.title.encode() for heading in headings)


def unpack(packed: bytes | None) -> tuple[Heading, ...]:
    if not packed:
        return ()
    places, count = spans(packed), _count(packed)
    levels = array("I", packed[4 + 8 * count : 4 + 12 * count])
    return tuple(map(Heading, places[::2], places[1::2], levels, titles(packed)))


def spans(packed: bytes | None) -> "array[int]":
    if not packed:
        return _NO_SPANS
    count = _count(packed)
    if len(packed) < 4 + 12 * count:
        raise CorruptStoreError("a document's headings are cut short")
    return array("I", packed[4 : 4 + 8 * count])


def titles(packed: bytes | None) -> list[str]:
    """Damage raises no error here, so that `reindex` gets past it."""
    listed = packed[4 + 12 * _count(packed) :].split(_BETWEEN_TITLES) if packed else []
    return [title.decode(errors="replace") for title in listed]


def _count(packed: bytes) -> int:
    return int.from_bytes(packed[:4], "little")
