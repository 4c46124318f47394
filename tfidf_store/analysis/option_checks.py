"""Checking an analyzer's settings, and giving each the one form in which it is compared and saved."""

import re
from collections.abc import Iterable, Mapping

from tfidf_store.analysis import languages
from tfidf_store.errors import InvalidInputError
from tfidf_store.models import whole_number

MAX_NGRAMS = 5
MAX_CHARS = 8
MAX_WEIGHT = 100
MAX_FIELDS = 100


def sorted_words(name: str, words: Iterable[str] | None) -> tuple[str, ...] | None:
    if words is None:
        return None
    listed = list(words) if isinstance(words, Iterable) and not isinstance(words, str) else None
    if listed is None or not all(isinstance(word, str) for word in listed):
        raise InvalidInputError(f"{name} must be a list of strings, such as ['the', 'of']")
    return tuple(sorted(set(listed)))


def sorted_stop_words(words: Iterable[str] | None) -> tuple[str, ...] | None:
    return (
        sorted_words("stop_words", languages.stop_words(words) if isinstance(words, str) else words) or None
    )


def sorted_fields(fields: Mapping[str, int] | None) -> dict[str, int] | None:
    if fields is None:
        return None
    if not isinstance(fields, Mapping) or len(fields) > MAX_FIELDS:
        raise InvalidInputError(
            f"fields must map at most {MAX_FIELDS} metadata keys to weights, such as {{'brand': 2}}"
        )
    for key in fields:
        if key in ("title", "text"):
            raise InvalidInputError(f"the field {key!r} is built in; give the metadata key another name")
        if not isinstance(key, str) or not re.fullmatch(r"\w[\w.-]*", key):
            raise InvalidInputError(f"the field {key!r} must be named with letters, digits, '_', '-' and '.'")
    return {
        key: whole_number(f"the weight of the field {key!r}", fields[key], 1, MAX_WEIGHT)
        for key in sorted(fields)
    } or None
