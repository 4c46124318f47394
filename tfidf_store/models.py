"""The plain values that go into a store and come out of it."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

Metadata = dict[str, Any]
Where = Mapping[str, Any]

Progress = Callable[[int, int | None], None]
"""Called now and then with the work done so far and the total, if that is known."""

PAGE_BREAK = "\f"

MAX_DOCUMENT_CHARACTERS = 200_000_000
MAX_METADATA_CHARACTERS = 1_000_000
MAX_METADATA_DEPTH = 32


@dataclass(slots=True)
class Document:
    """A text and what is known about it.

    `line` and `page` say where the text begins in its source. A text that has a `page` separates its
    pages with form feeds.
    """

    text: str
    _: KW_ONLY
    id: str | None = None
    title: str | None = None
    metadata: Metadata = field(default_factory=dict)
    source: str | None = None
    line: int | None = field(default=None, compare=False)
    page: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.metadata is None:
            self.metadata = {}
