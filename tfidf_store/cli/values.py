"""From the text of `--where` and `--meta` to the values that the API takes."""

import json
import re
from typing import Any

from typer import BadParameter

from tfidf_store.readers.values import Value, typed

_OPERATORS = {
    "=": "$eq",
    "==": "$eq",
    "!=": "$ne",
    ">": "$gt",
    ">=": "$gte",
    "<": "$lt",
    "<=": "$lte",
    "~": "$contains",
}
_CONDITION = r"(?s)\s*([^=!<>~\s][^=!<>~]*?)\s*(~|[=!<>]+)\s*(.*?)\s*"


def filter_from(conditions: list[str] | None) -> dict[str, Any] | None:
    """Return the filter that holds when all the conditions do."""
    return {"$and": [_condition(text) for text in conditions]} if conditions else None


def metadata_from(entries: list[str] | None, option: str = "--meta") -> dict[str, Any] | None:
    if not entries:
        return None
    metadata: dict[str, Any] = {}
    for text in entries:
        for key, value in _entry(text, option).items():
            if key in metadata:
                example = json.dumps({key: [metadata[key], value]}, ensure_ascii=False)
                raise BadParameter(f"{key!r} is given twice; for a list, give '{example}'", param_hint=option)
            metadata[key] = value
    return metadata


def number_from(text: str, option: str) -> float:
    """Return an integer or a fraction, for the options to which 1 and 1.0 differ."""
    number = typed(text)
    if isinstance(number, bool) or not isinstance(number, int | float):
        raise BadParameter(f"{text!r} is not a count such as 2, or a share such as 0.5", param_hint=option)
    return number


def _condition(text: str) -> dict[str, Any]:
    if _looks_like_json(text):
        return _json_object(text, "--where")
    found = re.fullmatch(_CONDITION, text)
    if not found or found[2] not in _OPERATORS:
        raise BadParameter(
            f"{text!r} is not a condition; quote one such as 'year>=2020', with {' '.join(_OPERATORS)}",
            param_hint="--where",
        )
    key, operator, value = found.groups()
    # Ids and sources are text, even when they look like numbers.
    return {key: {_OPERATORS[operator]: value.strip('"') if key.startswith("$") else _value(value)}}


def _entry(text: str, option: str) -> dict[str, Any]:
    if _looks_like_json(text):
        return _json_object(text, option)
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise BadParameter(f"{text!r} is neither KEY=VALUE nor a JSON object", param_hint=option)
    return {key: _value(value)}


def _value(text: str) -> Value:
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
    return text[1:-1] if is_quoted else typed(text)


def _looks_like_json(text: str) -> bool:
    return text.lstrip().startswith("{")


def _json_object(text: str, option: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise BadParameter(f"{text!r:.60} is not valid JSON: {error}", param_hint=option) from None
