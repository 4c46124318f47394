"""What the kernel uses of Cython, for plain Python and mypy. The build puts the real module in its place."""

from contextlib import nullcontext
from typing import Any, TypeAlias, TypeVar

_T = TypeVar("_T")

compiled = False
void: TypeAlias = None


class _Marker(nullcontext[None]):
    """Changes nothing, whether it decorates or stands in a `with`."""

    def __call__(self, decorated: _T) -> _T:
        return decorated


cclass = cfunc = ccall = final = inline = no_gc = nogil = gil = _Marker()


def cast(kind: type[_T], value: Any, *, typecheck: bool = False) -> _T:
    """Return the value as it is. Where C would drop high bits, the kernel masks them itself."""
    return value  # type: ignore[no-any-return]


def declare(kind: type[_T], value: Any = None, *, visibility: str = "") -> _T:
    """Stand for a typed constant, or for an attribute that Python code may use."""
    return value  # type: ignore[no-any-return]
