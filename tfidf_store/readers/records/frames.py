"""The rows of a pandas or polars data frame, as JSON Lines."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from tfidf_store.errors import InvalidInputError
from tfidf_store.kernel import short_float32
from tfidf_store.values import as_json

if TYPE_CHECKING:
    import narwhals

_BATCH_ROWS = 1000


@runtime_checkable
class Frame(Protocol):
    """A pandas or polars data frame."""

    def head(self) -> object: ...

    def tail(self) -> object: ...


def frame_lines(frame: Frame) -> Iterator[bytes]:
    """Yield the rows in blocks of lines, so that a frame is imported by the very rules of a file."""
    table = _table(frame)
    names = [str(name) for name in table.columns]
    for start in range(0, len(table), _BATCH_ROWS):
        batch = table[start : start + _BATCH_ROWS]
        columns = [_values(batch.get_column(name)) for name in table.columns]
        rows = (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
        yield "".join(json.dumps(row) + "\n" for row in rows).encode()


def _table(frame: Any) -> "narwhals.DataFrame[Any]":
    import narwhals

    try:
        table = narwhals.from_native(frame, eager_only=True)
    except narwhals.exceptions.DuplicateError:
        raise InvalidInputError("two columns of the frame have one name; rename one") from None
    except TypeError:
        raise InvalidInputError(
            f"cannot import a {type(frame).__name__}; give a path, a binary stream or a data frame"
            " (collect a lazy one first)"
        ) from None
    index = narwhals.maybe_get_index(table)
    if index is not None and (levels := [name for name in index.names if name and name not in table.columns]):
        table = narwhals.from_native(frame.reset_index(levels), eager_only=True)
    return table  # type: ignore[no-any-return]


def _values(column: "narwhals.Series[Any]") -> list[Any]:
    cells = zip(column.to_list(), column.is_null().to_list(), strict=True)
    fraction = short_float32 if "Float32" in str(column.dtype) else float  # Also in a list or a struct.
    try:
        return [None if is_missing else _plain(value, fraction) for value, is_missing in cells]
    except TypeError as error:
        raise InvalidInputError(f"the column {column.name!r} holds {error}; convert or drop it") from None
    except RecursionError:
        raise InvalidInputError(f"the column {column.name!r} is nested too deeply; flatten it") from None


def _plain(value: Any, fraction: Callable[[float], float]) -> Any:
    """Return a value as JSON can hold it."""
    if value is None or isinstance(value, str | int):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values, inside a list
        return None
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return int(value)
    if isinstance(value, float | Decimal):
        return None if math.isnan(value) else fraction(float(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Mapping):
        return {str(key): _plain(item, fraction) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, fraction) for item in value]
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        if (kind := str(getattr(value, "dtype", ""))).endswith("[ns]"):  # These would become bare numbers.
            value = value.astype(kind.replace("[ns]", "[us]"))
        return _plain(as_json(value) if kind in ("float16", "float32") else value.tolist(), fraction)
    if type(value).__name__ in ("UUID", "Period", "Interval"):
        return str(value)
    raise TypeError(f"a value of type {type(value).__name__}, which JSON cannot hold")
