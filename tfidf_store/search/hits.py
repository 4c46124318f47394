"""The results of a search."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from itertools import repeat
from typing import TYPE_CHECKING, Any

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.database.sql import Row
from tfidf_store.errors import CorruptStoreError, InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.models import PAGE_BREAK, Document, Metadata
from tfidf_store.query.tree import TEXT_FIELD, Query
from tfidf_store.search.top import Ranked
from tfidf_store.tables import documents

if TYPE_CHECKING:
    from tfidf_store.search.snippets.marker import Marker
    from tfidf_store.search.snippets.passage import Passage
    from tfidf_store.search.snippets.word_matcher import WordMatcher

Asked = tuple[Query, Analyzer, dict[str, "WordMatcher"]]
"""What the hits of one search share. The last is each field's matcher, while no thread is using it."""

_FIELDS = "id", "score", "title", "snippet", "text", "source", "line", "page"
_FRAME_OPTIONS: dict[str, dict[str, Any]] = {"pandas": {}, "polars": {"strict": False}}


class Hit:
    """A document that matched. It holds its own copy of the text, and works the rest out when asked."""

    __slots__ = ("__dict__", "_asked", "_row", "_text", "id", "score")

    def __init__(self, row: Row, score: float, asked: Asked) -> None:
        if row[0] is None:
            raise CorruptStoreError("the index lists a document that is not there")
        self.id: str = row[0]
        self.score = score
        self._row = row
        self._asked = asked
        self._text: str | None = None

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = documents.text_of(self._row)
        return self._text

    @property
    def title(self) -> str | None:
        return self._document.title

    @property
    def metadata(self) -> Metadata:
        return self._document.metadata

    @property
    def source(self) -> str | None:
        return self._document.source

    @property
    def snippet(self) -> str:
        """The best passage as plain text on one line, with … where it was cut."""
        return "".join(part for part, _ in self.snippet_parts())

    @cached_property
    def highlights(self) -> list[tuple[int, int]]:
        """The range in `text` of each matched word."""
        with self._marking(self.text, TEXT_FIELD) as marker:
            return marker.highlights()

    @property
    def line(self) -> int:
        """The line of the source on which the snippet's first match stands, counting from 1."""
        before = self.text[: self._passage.anchor]
        return (self._document.line or 1) + before.count("\n") + before.count("\r") - before.count("\r\n")

    @property
    def page(self) -> int | None:
        """The page on which the snippet's first match stands, if the source has pages."""
        first = self._document.page
        return None if first is None else first + self.text.count(PAGE_BREAK, 0, self._passage.anchor)

    def snippet_parts(self) -> list[tuple[str, bool]]:
        """Return the snippet in parts, each with whether it is a match."""
        return self._passage.on_one_line()

    def snippet_lines(self) -> list[list[tuple[str, bool]]]:
        """Return the snippet as `snippet_parts` does, but line by line and with its indentation."""
        return self._passage.lines()

    def snippet_html(self) -> str:
        """Return the snippet with the document's text escaped, and each match in a `<mark>` element."""
        return _html(self.snippet_parts())

    def title_parts(self) -> list[tuple[str, bool]]:
        """Return the title in parts, each with whether it is a match. Without a title there are none."""
        with self._marking(self.title or "", "title") as marker:
            return marker.whole().parts()

    def title_html(self) -> str:
        """Return the title as `snippet_html` does the snippet."""
        return _html(self.title_parts())

    def to_dict(self) -> dict[str, Any]:
        """Return every field but `text`, ready for JSON."""
        fields = ("id", "score", "title", "metadata", "source", "snippet", "highlights", "line", "page")
        return {field: getattr(self, field) for field in fields}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and (self._row, self.score) == (other._row, other.score)

    def __hash__(self) -> int:
        return hash((self.id, self.score))

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.6g})"

    def _repr_html_(self) -> str:
        return Hits([self])._repr_html_()

    @cached_property
    def _document(self) -> Document:
        return documents.as_document(self._row, self.text)

    @cached_property
    def _passage(self) -> "Passage":
        with self._marking(self.text, TEXT_FIELD) as marker:
            return marker.passage()

    @contextmanager
    def _marking(self, text: str, field: str) -> Iterator["Marker"]:
        from tfidf_store.search.snippets.marker import Marker
        from tfidf_store.search.snippets.word_matcher import WordMatcher, wanted_in

        query, analyzer, idle = self._asked
        matcher = idle.pop(field, None) or WordMatcher(wanted_in(field, query), analyzer)
        yield Marker(text, matcher)
        idle[field] = matcher


class Hits(list[Hit]):
    """A list of hits that shows as a table in a notebook, and can become a data frame."""

    __slots__ = ()

    def to_frame(self, library: str = "pandas") -> Any:
        """Return a pandas or polars frame, with a column for each field and each metadata key."""
        if library not in list(_FRAME_OPTIONS):
            raise InvalidInputError(f"unknown library {library!r}; choose pandas or polars")
        columns = {name: [getattr(hit, name) for hit in self] for name in _FIELDS}
        keys = dict.fromkeys(key for hit in self for key in hit.metadata)
        for key in keys:
            name = key
            while name in columns or (name != key and name in keys):
                name = f"metadata.{name}"
            columns[name] = [hit.metadata.get(key) for hit in self]
        return import_module(library).DataFrame(columns, **_FRAME_OPTIONS[library])

    def _repr_html_(self) -> str:
        from tfidf_store.html_tables import SHOWN_ROWS, Markup, counted, table

        rows = [[hit.score, hit.id, hit.title, Markup(hit.snippet_html())] for hit in self[:SHOWN_ROWS]]
        return table(["score", "id", "title", "snippet"], rows, counted(len(self), "hit"))


def _html(parts: list[tuple[str, bool]]) -> str:
    import html

    escaped = ((html.escape(part), is_match) for part, is_match in parts)
    return "".join(f"<mark>{part}</mark>" if is_match else part for part, is_match in escaped)


def load_hits(context: Context, ranked: Ranked, query: Query) -> Hits:
    if not ranked:
        return Hits()
    snapshot = context.snapshot
    docs, scores = zip(*ranked, strict=True)
    rows = documents.rows(context.sql, snapshot.doc_ids.numbers(docs))
    return Hits(map(Hit, rows, scores, repeat((query, snapshot.settings.analyzer, {}))))
