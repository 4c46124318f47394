"""Reads a query string into an endpoint's arguments. A name means the same in every endpoint."""

import inspect
import json
from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.datastructures import QueryParams

from tfidf_store import InvalidInputError
from tfidf_store.models import real_number, whole_number

MAX_LIMIT = 100
MAX_FACETS = 20
MAX_QUERY_CHARACTERS = 1_000

_MATCHING = ("where", "ranking", "match", "prefix", "typos", "meaning")
"""What an endpoint takes as `**matching`."""


def arguments_for(endpoint: Callable[..., Any], query: QueryParams) -> dict[str, Any]:
    """Return the endpoint's keyword arguments, and `collection` if it is given."""
    signature = inspect.signature(endpoint).parameters
    own = {name: each for name, each in signature.items() if each.kind is each.KEYWORD_ONLY}
    known = [*own, *(_MATCHING if "matching" in signature else ()), "collection"]
    for name in query:
        if name not in known:
            raise InvalidInputError(f"unknown parameter {name!r:.80}; choose among {', '.join(known)}")
    for name, parameter in own.items():
        if parameter.default is parameter.empty and name not in query:
            raise InvalidInputError(f"the parameter {name} is missing")
    return {name: _value(name, query.getlist(name)) for name in query}


def _value(name: str, texts: list[str]) -> Any:
    most = MAX_FACETS if name == "facet" else 1
    if len(texts) > most:
        raise InvalidInputError(f"{name} is given {len(texts)} times; the limit is {most}")
    if name == "facet":
        return texts
    return _READERS[name](name, texts[0]) if name in _READERS else texts[0]


def _json(check: Callable[[str, Any], Any], name: str, text: str) -> Any:
    """What is not JSON goes to the check as a string, so that the error says what was wanted."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = text[:80]
    return check(name, value)


def _flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise InvalidInputError(f"{name} must be true or false, not {value!r:.80}")
    return value


def _filter(name: str, value: object) -> object:
    if not isinstance(value, dict):
        raise InvalidInputError(f'{name} must be a JSON object, such as {{"year": 2024}}, not {value!r:.80}')
    return value


def _short_text(name: str, text: str) -> str:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InvalidInputError(f"{name} is over {MAX_QUERY_CHARACTERS:,} characters long")
    return text


_READERS: dict[str, Callable[[str, str], Any]] = {
    "q": _short_text,
    "containing": _short_text,
    "word": _short_text,
    "where": partial(_json, _filter),
    "prefix": partial(_json, _flag),
    "typos": partial(_json, _flag),
    "limit": partial(_json, partial(whole_number, most=MAX_LIMIT)),
    "offset": partial(_json, whole_number),
    "at": partial(_json, whole_number),
    "start": partial(_json, whole_number),
    "meaning": partial(_json, partial(real_number, least=0, most=1)),
    "threshold": partial(_json, partial(real_number, least=0.5, most=1)),
}
