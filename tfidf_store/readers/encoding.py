"""From bytes to text."""

import codecs
import re

from tfidf_store.errors import InvalidInputError, UnreadableFileError

BYTE_ORDER_MARK = "\ufeff"
STRAY_BYTES = "tfidf_store.stray_bytes"
"""The error handler for UTF-8 with a few other bytes in it, which nearly always come from Windows-1252."""

_ISO_2022_SHIFT = re.compile(rb"\x1b\$(?:[@B]|[()][A-Z])")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(STRAY_BYTES, _as_windows_1252)


def decode(data: bytes, encoding: str | None = None) -> str | None:
    """Return the text of a file's bytes, or None if they are not text. A named encoding must fit them."""
    chosen = encoding or detect_encoding(data)
    if chosen is None:
        return None
    errors = STRAY_BYTES if not encoding and chosen == "utf-8" else "strict"
    try:
        return data.decode(chosen, errors).removeprefix(BYTE_ORDER_MARK)
    except UnicodeError as error:
        if not encoding and b"\0" in data:
            return None
        raise UnreadableFileError(not_in_encoding(chosen)) from error


def detect_encoding(data: bytes, *, whole: bool = True) -> str | None:
    """Name the encoding of a file's bytes, or of its first bytes; None if they are not text."""
    if _is_mostly_utf8(data, whole):  # Importing chardet takes longer than all the rest of adding a file.
        return "utf-8"

    import chardet

    name = chardet.detect(data, max_bytes=max(1, len(data)), prefer_superset=True)["encoding"]
    # A binary's zeros can pass for UTF-16 with no byte order mark. Text has no character that is all zeros.
    if name and name.lower().endswith(("-le", "-be")) and "\0" in data.decode(name, "ignore"):
        return None
    return name


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode("utf-8" if encoding is None else encoding, "ignore")
    except (LookupError, ValueError):
        raise InvalidInputError(f"unknown encoding {encoding!r}; give one such as utf-8 or cp1252") from None


def not_in_encoding(encoding: str) -> str:
    return f"not valid {encoding}; name the file's encoding with `encoding=`, such as cp1252"


def _is_mostly_utf8(data: bytes, whole: bool) -> bool:
    """Text in another encoding has few sequences that are valid UTF-8 by chance, and many that are not."""
    if b"\0" in data or (data.isascii() and _ISO_2022_SHIFT.search(data)):
        return False
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data, final=whole)
    stray = text.count("\ufffd") - data.count("\ufffd".encode())
    return not stray or stray <= min(len(text) / 10, len(text) - len(text.encode("ascii", "ignore")) - stray)
