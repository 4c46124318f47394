"""The plain values that go into a store and come out of it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple, Protocol

from tfidf_store.errors import InvalidInputError
from tfidf_store.values import as_id


class _Uuid(Protocol):
    """Stands for `uuid.UUID`, whose import would slow every command."""

    @property
    def urn(self) -> str: ...


Id = str | int | _Uuid
"""A whole number or a UUID stands for its string."""

Metadata = dict[str, Any]
Where = Mapping[str, Any]

Progress = Callable[[int, int | None], None]
"""Called now and then with the work done so far and the total, if that is known."""

PAGE_BREAK = "\f"

MAX_DOCUMENT_CHARACTERS = 200_000_000
MAX_METADATA_CHARACTERS = 1_000_000
MAX_METADATA_DEPTH = 32
MAX_HEADING_CHARACTERS = 500


class Heading(NamedTuple):
    """Where a section of a text begins. It lasts until the next heading.

    `text[start:end]` is the heading's words. The two are equal if the words do not stand there, as when they
    became the document's title, or when a section goes on in a new chunk.
    """

    start: int
    end: int
    level: int
    """From 1, the outermost."""
    title: str
    """It is empty where a section ends, and no other goes on."""


@dataclass(slots=True)
class Document:
    """A text and what is known about it.

    `line` and `page` say where the text begins in its source. A text that has a `page` separates its
    pages with form feeds. A chunk is a part of the text whose id is its `source`, and is replaced with it.
    Its first `overlap` characters repeat the end of the chunk before. `headings` are in the text's order.
    """

    text: str
    _: KW_ONLY
    id: str | None = None
    title: str | None = None
    metadata: Metadata = field(default_factory=dict)
    source: str | None = None
    line: int | None = field(default=None, compare=False)
    page: int | None = field(default=None, compare=False)
    is_chunk: bool = field(default=False, compare=False)
    overlap: int = field(default=0, compare=False)
    headings: tuple[Heading, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if self.metadata is None:
            self.metadata = {}
        if type(self.id) is not str:
            self.id = as_id(self.id)


def whole_number(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    """Return an argument that must be an integer within limits."""
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, Integral)):
        raise InvalidInputError(f"{name} must be a whole number, not {_shown(value)}")
    return int(_within(name, int(value), least, most))


def real_number(name: str, value: object, least: float = -math.inf, most: float = math.inf) -> float:
    """Return an argument that must be a finite number within limits."""
    if isinstance(value, bool) or not isinstance(value, Real) or not _is_finite(value):
        raise InvalidInputError(f"{name} must be a number, not {_shown(value)}")
    return _within(name, float(value), least, most)


def _is_finite(value: Real) -> bool:
    try:
        return math.isfinite(value)
    except OverflowError:  # An integer too large for a float.
        return False


def _shown(value: object) -> str:
    return "one so large" if type(value) is int and value.bit_length() > 200 else f"{value!r:.80}"


def _within(name: str, value: float, least: float, most: float) -> float:
    if not least <= value <= most:
        allowed = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise InvalidInputError(f"{name} must be {allowed}, not {_shown(value)}")
    return value
