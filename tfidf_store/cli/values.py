"""From the text of options such as `--where` and `--meta` to the values that the API takes."""

import json
import re
import time
from datetime import datetime
from typing import Any

from typer import BadParameter

import tfidf_store

Value = str | int | float | bool | None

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
_LOCAL_SPELLING = (
    r"(\d\d?[/.-]\d\d?[/.-]\d{4}|\d\d?/\d\d?/\d\d|\d{4}-(\d-\d\d?|\d\d-\d))( .*)?|-?[\d.]+(,[\d.]+)+"
)
"""13/02/2024, 2024-2-5 or 1,000."""
_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "mo": 30 * 86400, "y": 365 * 86400}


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
    number = value_from(text)
    if isinstance(number, bool) or not isinstance(number, int | float):
        raise BadParameter(f"{text!r} is not a count such as 2, or a share such as 0.5", param_hint=option)
    return number


def condition_from(text: str) -> dict[str, Any]:
    if _looks_like_json(text):
        return _json_object(text, "--where")
    found = re.fullmatch(_CONDITION, text)
    if not found or found[2] not in _OPERATORS:
        raise BadParameter(
            f"{text!r} is not a condition; quote one such as 'year>=2020', with {' '.join(_OPERATORS)}",
            param_hint="--where",
        )
    key, operator, value = found.groups()
    if operator[0] in "<>" and re.fullmatch(_LOCAL_SPELLING, value):
        raise BadParameter(
            f"{value} would compare as text; write a date like 2024-01-31, and a number like 1000.5",
            param_hint="--where",
        )
    is_text = key.startswith("$") and key != "$modified"  # An id is, even when it looks like a number.
    return {key: {_OPERATORS[operator]: value.strip('"') if is_text else value_from(value)}}


def moment_from(text: str) -> float | str:
    """Return the time that lies an age such as `7d` back, in seconds since 1970. A date stays as it is."""
    if age := re.fullmatch(rf"(\d{{1,9}}(?:\.\d+)?) ?({'|'.join(_SECONDS)})", text):
        return time.time() - float(age[1]) * _SECONDS[age[2]]
    try:
        datetime.fromisoformat(text)
    except ValueError:
        raise BadParameter(
            f"{text!r} is neither an age (30min, 12h, 7d, 2w, 6mo, 1y) nor a date such as 2024-01-31",
            param_hint="--since",
        ) from None
    return text


def edges_from(text: str) -> list[Value]:
    return [value_from(edge.strip()) for edge in text.split(",")]


def synonyms_from(entries: list[str] | None) -> dict[str, list[str]] | None:
    synonyms: dict[str, list[str]] = {}
    for text in entries or ():
        word, _, others = text.partition("=")
        if not (word.strip() and others.strip()):
            raise BadParameter(f"{text!r} is not like postgres=postgresql,psql", param_hint="--synonym")
        synonyms.setdefault(word.strip(), []).extend(filter(None, map(str.strip, others.split(","))))
    return synonyms or None


def _entry(text: str, option: str) -> dict[str, Any]:
    if _looks_like_json(text):
        return _json_object(text, option)
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise BadParameter(f"{text!r} is neither KEY=VALUE nor a JSON object", param_hint=option)
    return {key: value_from(value)}


def value_from(text: str) -> Value:
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
    return text[1:-1] if is_quoted else tfidf_store.parse_value(text)


def _looks_like_json(text: str) -> bool:
    return text.lstrip().startswith("{")


def _json_object(text: str, option: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise BadParameter(f"{text!r:.60} is not valid JSON: {error}", param_hint=option) from None
