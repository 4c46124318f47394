"""Which encoding bytes are in."""

import codecs

from tfidf_store.errors import InvalidInputError

BYTE_ORDER_MARK = "\ufeff"


def detect_encoding(data: bytes, *, whole: bool = True) -> str | None:
    """Name the encoding of a file's bytes, or of its first bytes; None if they are not text."""
    if _is_utf8(data, whole):  # Importing chardet takes longer than all the rest of adding a file.
        return "utf-8"

    import chardet

    return chardet.detect(data, max_bytes=max(1, len(data)), prefer_superset=True)["encoding"]


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode("utf-8" if encoding is None else encoding, "ignore")
    except (LookupError, ValueError):
        raise InvalidInputError(f"unknown encoding {encoding!r}; give one such as utf-8 or cp1252") from None


def not_in_encoding(encoding: str) -> str:
    return f"not valid {encoding}; name the file's encoding with --encoding, such as cp1252"


def _is_utf8(data: bytes, whole: bool) -> bool:
    try:
        return "\0" not in codecs.getincrementaldecoder("utf-8")().decode(data, final=whole)
    except UnicodeDecodeError:
        return False
