"""What users' values stand for: as an id, under a dotted key, as JSON, and as a data frame."""

import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from numbers import Integral, Real
from typing import Any

from tfidf_store.errors import InvalidInputError

_FRAME_OPTIONS: dict[str, dict[str, Any]] = {"pandas": {}, "polars": {"strict": False}}


def is_missing(value: object) -> bool:
    """Return whether a value is None, NaN, or pandas' NA or NaT."""
    is_nan = isinstance(value, Real) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def as_id(value: object) -> Any:
    """Return the string of a whole number or a UUID, and anything else unchanged."""
    if type(value) is str or isinstance(value, bool) or _is_of(value, "numpy", "timedelta64"):
        return value
    if isinstance(value, Integral):
        with suppress(ValueError):  # Python refuses to write out a number of thousands of digits.
            return str(int(value))
    return str(value) if is_uuid(value) else value


def is_uuid(value: object) -> bool:
    return _is_of(value, "uuid", "UUID")


def value_at(metadata: dict[str, Any], key: str) -> list[Any]:
    """Return the value of a key, alone in a list, or else an empty list. Dots lead into nested objects."""
    return [metadata[key]] if key in metadata else _along(metadata, key.split("."))


def _along(value: Any, path: list[str]) -> list[Any]:
    """A path through a list of objects gives the list of their values."""
    if not path:
        return [value]
    if isinstance(value, dict):
        return _along(value[path[0]], path[1:]) if path[0] in value else []
    objects = [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
    found = [each for item in objects for each in _along(item, path)]
    return found and [[item for each in found for item in (each if isinstance(each, list) else [each])]]


def as_json(value: Any) -> Any:
    """Return what stands for a value that JSON lacks, or raise TypeError. It suits `json.dumps(default=)`.

    Dates and times become ISO 8601 strings, and decimals become numbers. What is returned may itself hold,
    or be, a value to convert.
    """
    if _is_of(value, "numpy", "datetime64"):
        # The finest units would come out as a bare number.
        return (value.astype("datetime64[us]") if type(value.item()) is int else value).item()
    if _is_of(value, "datetime", "date", "time"):
        return value.isoformat() if value == value else None  # Only pandas' missing time differs from itself.
    if _is_of(value, "decimal", "Decimal"):
        is_whole = value.is_finite() and value.as_tuple().exponent >= 0 and value.adjusted() < 1000
        return int(value) if is_whole else float("nan" if value.is_nan() else value)
    if _is_of(value, "numpy", "ndarray"):
        return list(value) if value.ndim else value[()]
    if _is_of(value, "numpy", "bool_"):
        return bool(value)
    if _is_of(value, "numpy", "floating"):
        return float(str(value))  # A float32 of 0.1 stays 0.1.
    if isinstance(value, Real) and not _is_of(value, "numpy", "timedelta64"):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} is not JSON")


def as_frame(columns: dict[str, list[Any]], library: str) -> Any:
    if library not in list(_FRAME_OPTIONS):
        raise InvalidInputError(f"unknown library {library!r}; choose pandas or polars")
    return import_module(library).DataFrame(columns, **_FRAME_OPTIONS[library])


def _is_of(value: object, module: str, *types: str) -> bool:
    """A value can be of a module's type only if the module has been imported, so nothing is imported here."""
    return isinstance(value, tuple(getattr(sys.modules.get(module), name, ()) for name in types))
