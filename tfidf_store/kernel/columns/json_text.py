"""Finds the way through JSON that has no spaces. A newline must follow the text, and stops every loop."""

from tfidf_store.kernel import cython
from tfidf_store.kernel.base.buffers import u8s
from tfidf_store.kernel.base.types import bint, i64, p_u8, u8
from tfidf_store.kernel.columns.keys import compare_keys

JSON_UNREAD = cython.declare(i64, -1)
"""In the place of an offset: the text is damaged, or needs a full parser."""
JSON_ABSENT = cython.declare(i64, -2)
JSON_MAX_DEPTH = cython.declare(i64, 64)
JSON_TRUE = cython.declare(i64, int.from_bytes(b"true", "big"))
JSON_FALSE = cython.declare(i64, int.from_bytes(b"false", "big"))
JSON_NULL = cython.declare(i64, int.from_bytes(b"null", "big"))


@cython.cfunc
@cython.nogil
def json_value_end(data: p_u8, at: i64, depth: i64) -> i64:
    """Return the offset just after the value that begins at an offset, or JSON_UNREAD."""
    first: u8 = data[at]
    if first == ord('"'):
        return json_string_end(data, at)
    if first == ord("{") or first == ord("["):
        return json_container_end(data, at, depth + 1) if depth < JSON_MAX_DEPTH else JSON_UNREAD
    if first <= ord("9"):
        return json_number_end(data, at)
    word: i64 = 0
    while ord("a") <= data[at] <= ord("z") and word >> 40 == 0:
        word = word << 8 | data[at]
        at += 1
    return at if word in (JSON_TRUE, JSON_FALSE, JSON_NULL) else JSON_UNREAD


@cython.cfunc
@cython.nogil
def json_container_end(data: p_u8, at: i64, depth: i64) -> i64:
    is_object: bint = data[at] == ord("{")
    closer: u8 = ord("}") if is_object else ord("]")
    if data[at + 1] == closer:
        return at + 2
    while True:
        at = json_name_end(data, at + 1) if is_object else at + 1
        at = json_value_end(data, at, depth) if at >= 0 else at
        if at < 0 or data[at] != ord(","):
            return at + 1 if at >= 0 and data[at] == closer else JSON_UNREAD


@cython.cfunc
@cython.inline
@cython.nogil
def json_name_end(data: p_u8, at: i64) -> i64:
    """Return the offset after a member's name and its colon."""
    at = json_string_end(data, at) if data[at] == ord('"') else JSON_UNREAD
    return at + 1 if at >= 0 and data[at] == ord(":") else JSON_UNREAD


@cython.cfunc
@cython.inline
@cython.nogil
def json_string_end(data: p_u8, at: i64) -> i64:
    at += 1
    while data[at] != ord('"'):
        if data[at] == ord("\\") and data[at + 1] >= ord(" "):
            at += 1
        elif data[at] < ord(" "):
            return JSON_UNREAD
        at += 1
    return at + 1


@cython.cfunc
@cython.nogil
def json_number_end(data: p_u8, at: i64) -> i64:
    at = json_digits_end(data, at + (data[at] == ord("-")))
    if at >= 0 and data[at] == ord("."):
        at = json_digits_end(data, at + 1)
    if at >= 0 and data[at] == ord("e"):
        at = json_digits_end(data, at + 1 + (data[at + 1] == ord("-") or data[at + 1] == ord("+")))
    return at


@cython.cfunc
@cython.inline
@cython.nogil
def json_digits_end(data: p_u8, start: i64) -> i64:
    at: i64 = start
    while ord("0") <= data[at] <= ord("9"):
        at += 1
    return at if at > start else JSON_UNREAD


@cython.final
@cython.cclass
class MemberFinder:
    quoted_name: bytes
    name: p_u8
    name_length: i64
    object_end: i64
    """Where the object that was last searched ends, or JSON_UNREAD."""

    def __init__(self, quoted_name: bytes) -> None:
        self.quoted_name = quoted_name
        self.name = u8s(quoted_name)
        self.name_length = len(quoted_name)

    @cython.cfunc
    @cython.nogil
    def value_in(self, data: p_u8, at: i64) -> i64:
        """Return the offset of the member's value in an object. A list is left to a full parser."""
        self.object_end = JSON_UNREAD
        if data[at] != ord("{"):
            return JSON_UNREAD if data[at] == ord("[") else JSON_ABSENT
        found: i64 = JSON_ABSENT
        while data[at] != ord("}"):
            start: i64 = json_name_end(data, at + 1)
            if start < 0:
                return JSON_UNREAD
            length: i64 = start - at - 2
            if length == self.name_length and not compare_keys(data, at + 1, length, self.name, 0, length):
                found = start
            at = json_value_end(data, start, 0)
            if at < 0 or data[at] not in (ord(","), ord("}")):
                return JSON_UNREAD
        self.object_end = at + 1
        return found
