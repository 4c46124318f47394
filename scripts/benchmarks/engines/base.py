"""What the benchmark asks of an engine."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple, Self

from ..workload import Query, Record

Hits = list[tuple[str, float]]
Variant = Literal["plain", "tagged", "titled", "stemmed", "numbered"]
TOP = 10


class Page(NamedTuple):
    snippets: list[tuple[str, str]]
    """Each hit's id, and its snippet as HTML."""
    total: int | None = None


@dataclass
class Engine(ABC):
    """An index in a folder, open inside a `with` block.

    `english` turns on the engine's own stemming and stop words. `ranking` is for the engine that has several.
    The "tagged" variant stores each record's tenant, to filter on, and the "titled" one its title. tantivy
    has two more: "stemmed" uses its `en_stem`, and "numbered" keeps each record's number in a fast field.
    """

    folder: Path
    english: bool = False
    variant: Variant = "plain"
    ranking: str | None = None

    slow: ClassVar[bool] = False
    """Whether it answers only a sample of each query set."""

    @abstractmethod
    def load(self, records: Sequence[Record]) -> None:
        """Build the index in the empty folder, and leave it saved and closed."""

    def load_for_search(self, records: Sequence[Record]) -> None:
        """Build the index that searches fastest, however long that takes."""
        self.load(records)

    @abstractmethod
    def open(self) -> None: ...

    @abstractmethod
    def search(self, query: Query, limit: int = TOP) -> Hits: ...

    def scores(self, query: Query) -> Hits:
        """Search for ids and scores alone, if the engine has a call for that."""
        return self.search(query)

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        self.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class DurableEngine(Engine):
    """An engine that also stores the text, answers phrases and filters, and takes single writes.

    A write is on disk when it returns, and the next search sees it.
    """

    @abstractmethod
    def add(self, record: Record) -> None: ...

    @abstractmethod
    def replace(self, record: Record) -> None: ...

    @abstractmethod
    def remove(self, record: Record) -> None: ...
