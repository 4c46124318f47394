"""From a comparison to the span of keys that pass it."""

import re
from typing import Any

from tfidf_store.errors import InvalidInputError
from tfidf_store.query.keys import NUMBER, STRING, exact_key, key_of
from tfidf_store.values import as_id

Span = tuple[bytes, bytes]
"""The keys from the first up to but not including the second. See `KeySet` for times."""

RANGES = ("$gt", "$gte", "$lt", "$lte")
ID_FIELDS = ("$id", "$source", "$folder")
EVERY_KEY = NUMBER, b"\xff"

_DATE = STRING + rb"\d{4}-\d\d-\d\d"


def span_of(field: str, operator: str, bound: Any) -> Span:
    """Return the keys that pass `$gt`, `$gte`, `$lt` or `$lte`. They are all of the bound's kind."""
    first, after = keys_at(field, bound)
    kind = first[:1]
    if kind not in (NUMBER, STRING):
        raise InvalidInputError(f"{operator} takes a number or a string, or a date, not {shown(bound)}")
    if operator in ("$lt", "$lte"):
        return kind, first if operator == "$lt" else after
    return first if operator == "$gte" else after, bytes([kind[0] + 1])


def keys_at(field: str, bound: Any) -> Span:
    """Return the keys that count as equal to a bound. For a date, those are all the times of its day."""
    key = bound_key(field, bound)
    is_date = len(key) == 11 and re.fullmatch(_DATE, key)
    if field == "$modified" and key[:1] == STRING:
        return _seconds_at(key[1:].decode(errors="replace"), bool(is_date))
    return key, key + (b"\xff" if is_date and holds_times(field) else b"\0")


def bound_key(field: str, bound: Any) -> bytes:
    if field in ID_FIELDS and isinstance(bound := as_id(bound), str) and field != "$folder":
        return exact_key(bound)
    return key_of(bound)


def holds_times(field: str) -> bool:
    """An id that looks like a time is still only a name."""
    return not field.startswith("$")


def shown(value: object) -> str:
    """Return a value for a message. Python refuses to print a very long number."""
    try:
        return f"{value!r:.60}"
    except ValueError:
        return "one so large"


def _seconds_at(text: str, is_date: bool) -> Span:
    """A file's time is in seconds since 1970. A bound without a time zone is in local time."""
    from datetime import datetime, timedelta

    try:
        moment = datetime.fromisoformat(text)
        first = key_of(moment.timestamp())
        return first, key_of((moment + timedelta(days=1)).timestamp()) if is_date else first + b"\0"
    except (ValueError, OverflowError, OSError):
        raise InvalidInputError(
            f"$modified takes a date such as '2031-03-09', a time, or seconds since 1970, not {text!r:.60}"
        ) from None
