"""JSON values as keys: bytes that compare as a filter compares the values. See kernel/columns/keys.py."""

import math
import struct
import sys
import unicodedata
from typing import Any

from tfidf_store.errors import InvalidInputError
from tfidf_store.kernel import KEY_KINDS, meant_number
from tfidf_store.models import MAX_METADATA_DEPTH
from tfidf_store.values import as_json

NUMBER, STRING, FALSE, TRUE, NULL, LIST, OBJECT = KEY_KINDS
MISSING = b""

_CONSTANTS = {FALSE: False, TRUE: True, NULL: None}
_FLOAT = struct.Struct(">d")
_SIGN, _ALL_BITS = 1 << 63, (1 << 64) - 1
_FLIPPED = bytes(range(255, -1, -1))
_EXACT = 2**53
"""Below this, a float holds every whole number."""


def key_of(value: Any, depth: int = 0) -> bytes:
    """Return a value's key. `1` and `1.0` share one, as do composed and decomposed text. `True` does not."""
    if isinstance(value, str):
        return exact_key(unicodedata.normalize("NFC", value))
    if value is None or isinstance(value, bool):
        return NULL if value is None else TRUE if value else FALSE
    if isinstance(value, int | float) and value == value:
        return _number_key(value if isinstance(value, int) else meant_number(value, len(repr(float(value)))))
    if depth > MAX_METADATA_DEPTH:
        raise InvalidInputError(f"the filter's value is nested over {MAX_METADATA_DEPTH} deep; flatten it")
    if isinstance(value, list | tuple):
        return LIST + _joined([key_of(item, depth + 1) for item in value])
    if isinstance(value, dict):
        return OBJECT + _joined(sorted(key_of(name) + key_of([item], depth) for name, item in value.items()))
    try:
        if not isinstance(value, float):
            return key_of(as_json(value), depth)
    except (TypeError, OverflowError):
        pass
    raise InvalidInputError(
        f"the filter's value {value!r:.60} is not JSON; use a string, number, bool or None"
    )


def exact_key(text: str) -> bytes:
    """Return the key of text as it is spelled. Two ids that differ in any way are two documents'."""
    return STRING + text.encode("utf-8", "surrogatepass")


def value_of(key: bytes) -> Any:
    """Return the number, string, boolean or None that has a key. A whole number comes as an int."""
    kind = key[:1]
    if kind == STRING:
        return key[1:].decode()
    if kind != NUMBER:
        return _CONSTANTS[kind]
    if len(key) > 9:
        return int.from_bytes(key[13:], "big", signed=True)
    number = (
        -_FLOAT.unpack_from(key, 1)[0] if key[1] & 0x80 else _FLOAT.unpack(key[1:].translate(_FLIPPED))[0]
    )
    return int(number) if number.is_integer() else number


def _number_key(number: float) -> bytes:
    """The nearest float, with its bits flipped so that they sort. A large number follows it in full."""
    exact = b""
    if _EXACT <= abs(number) < math.inf:
        whole = int(number)
        size = whole.bit_length() // 8 + 1
        exact = ((1 << 31) + (size if whole > 0 else -size)).to_bytes(4, "big")
        exact += whole.to_bytes(size, "big", signed=True)
        number = max(-sys.float_info.max, min(whole, sys.float_info.max))
    bits = int.from_bytes(_FLOAT.pack(number or 0), "big")
    return NUMBER + (bits ^ (_ALL_BITS if bits & _SIGN else _SIGN)).to_bytes(8, "big") + exact


def _joined(keys: list[bytes]) -> bytes:
    return b"".join(len(key).to_bytes(4, "little") + key for key in keys)
