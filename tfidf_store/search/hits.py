"""The results of a search."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.tokenizer import field_text
from tfidf_store.database.sql import Row
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.context import Context
from tfidf_store.kernel import GAP_BYTE, marked_html, one_line
from tfidf_store.models import Document, Metadata, whole_number
from tfidf_store.query.tree import TEXT_FIELD, Node, Query
from tfidf_store.search.snippets.highlighter import Found, Highlighter
from tfidf_store.search.snippets.passage import Parts, Passage, as_parts, as_ranges, pieces
from tfidf_store.search.top import Ranked
from tfidf_store.tables import documents, headings
from tfidf_store.values import as_frame

if TYPE_CHECKING:
    from tfidf_store.search.blend import Blend

MAX_PASSAGES = 1000

_FIELDS = "id", "score", "title", "snippet", "text", "source", "line", "page"


class _Highlighters(dict[str, Highlighter]):
    """What the hits of one search share: each field's highlighter, while no thread has taken it out."""

    def __init__(self, query: Query, weights: Mapping[Node, float], analyzer: Analyzer) -> None:
        self._arguments = query, weights, analyzer

    def take(self, field: str) -> Highlighter:
        return self.pop(field, None) or Highlighter(*self._arguments, field)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Highlighters, self._arguments


class Hit:
    """A document that matched. It holds its own copy of the text, and works the rest out when asked."""

    __slots__ = ("__dict__", "_best", "_highlighters", "_nearest", "_row", "_text", "id", "score")

    row: Any
    """The app's own row, on the hits of `integrations.sqlalchemy.search` and `integrations.django.search`."""

    def __init__(
        self, row: Row, score: float, highlighters: _Highlighters, nearest: tuple[int, int] | None
    ) -> None:
        if row[0] is None:
            raise CorruptStoreError("the index lists a document that is not there")
        self.id: str = row[0]
        self.score = score
        self._row = row
        self._highlighters = highlighters
        self._nearest = nearest
        """The span of the passage that is nearest to the query in meaning."""
        self._best: Found | None = None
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
        return "".join(self._on_one_line())

    @cached_property
    def highlights(self) -> list[tuple[int, int]]:
        """The range in `text` of each matched word."""
        return as_ranges(self._marks(self.text, TEXT_FIELD))

    @property
    def line(self) -> int:
        """The line of the source on which the snippet's first match stands, counting from 1."""
        return self._passage.line

    @property
    def page(self) -> int | None:
        """The page on which the snippet's first match stands, if the source has pages."""
        return self._passage.page

    @property
    def heading(self) -> str | None:
        """The heading under which the snippet's first match stands, if there is one."""
        return self._passage.heading

    def passages(self, n: int = 3) -> list[Passage]:
        """Return the best n passages that do not overlap, best first. The first is the snippet's."""
        count = whole_number("n", n, 0, MAX_PASSAGES)
        return list(map(self._as_passage, self._find(count))) if count else []

    def snippet_parts(self) -> Parts:
        """Return the snippet in parts, each with whether it is a match."""
        return as_parts(self._on_one_line())

    def snippet_lines(self) -> list[Parts]:
        """Return the snippet as `snippet_parts` does, but line by line and with its indentation."""
        return self._passage.snippet_lines()

    def snippet_html(self) -> str:
        """Return the snippet with the document's text escaped, and each match in a `<mark>` element."""
        return marked_html(self._on_one_line())

    def title_parts(self) -> Parts:
        """Return the title in parts, each with whether it is a match. Without a title there are none."""
        return as_parts(self._title_pieces())

    def field_parts(self, key: str) -> Parts:
        """Return the text of a searchable metadata field as `title_parts` does the title."""
        text = field_text(self.metadata, key).replace(GAP_BYTE, b", ").decode()
        return as_parts(pieces(text, 0, len(text), self._marks(text, key) if text else []))

    def title_html(self) -> str:
        """Return the title as `snippet_html` does the snippet."""
        return marked_html(self._title_pieces())

    def to_dict(self) -> dict[str, Any]:
        """Return every field but `text`, ready for JSON."""
        fields = (
            "id",
            "score",
            "title",
            "metadata",
            "source",
            "snippet",
            "highlights",
            "line",
            "page",
            "heading",
        )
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
    def _passage(self) -> Passage:
        return self._as_passage(self._best or self._find(1)[0])

    def _as_passage(self, found: Found) -> Passage:
        """A passage is placed by its first match. Without one, a matching title's own line stands in."""
        _, start, end, marks = found
        opening = start if start < end else 0  # A blank text's passage is at its end, past the last line.
        place, starts = marks[0] if marks else opening, documents.heading_spans(self._row)[::2]
        titles = headings.titles(self._row[13])
        if titles and not marks and self.title and self._marks(self.title, "title"):
            own = (
                at for at, title in zip(starts, titles, strict=True) if title and self.title.startswith(title)
            )
            place = next(own, place)
        above = bisect_right(starts, place)
        return Passage(self._document, start, end, marks, place, titles[above - 1] or None if above else None)

    def _on_one_line(self) -> list[str]:
        _, start, end, marks = self._best or self._find(1)[0]
        return one_line(self.text, start, end, marks)

    def _title_pieces(self) -> list[str]:
        title = self.title or ""
        return pieces(title, 0, len(title), self._marks(title, "title") if title else [])

    def _find(self, count: int) -> list[Found]:
        text, row, highlighter = self.text, self._row, self._highlighters.take(TEXT_FIELD)
        found = highlighter.passages(text, row[6], documents.heading_spans(row), count)
        if self._nearest and self._nearest != (0, len(text)):
            found = highlighter.led_by(text, *self._nearest, found, count)
        self._highlighters[TEXT_FIELD], self._best = highlighter, found[0]
        return found

    def _marks(self, text: str, field: str) -> list[int]:
        highlighter = self._highlighters.take(field)
        marks = highlighter.marks(text, text.encode())
        self._highlighters[field] = highlighter
        return marks


class Hits(list[Hit]):
    """A list of hits that shows as a table in a notebook, and can become a data frame."""

    __slots__ = ()

    def to_frame(self, library: str = "pandas") -> Any:
        """Return a pandas or polars frame, with a column for each field and each metadata key."""
        columns = {name: [getattr(hit, name) for hit in self] for name in _FIELDS}
        keys = dict.fromkeys(key for hit in self for key in hit.metadata)
        for key in keys:
            name = key
            while name in columns or (name != key and name in keys):
                name = f"metadata.{name}"
            columns[name] = [hit.metadata.get(key) for hit in self]
        return as_frame(columns, library)

    def _repr_html_(self) -> str:
        from tfidf_store.html_tables import SHOWN_ROWS, Markup, counted, table

        rows = [[hit.score, hit.id, hit.title, Markup(hit.snippet_html())] for hit in self[:SHOWN_ROWS]]
        return table(["score", "id", "title", "snippet"], rows, counted(len(self), "hit"))


def load_hits(
    context: Context,
    ranked: Ranked,
    query: Query,
    weights: Mapping[Node, float],
    blend: "Blend | None" = None,
) -> Hits:
    if not ranked:
        return Hits()
    snapshot = context.snapshot
    docs, scores = zip(*ranked, strict=True)
    rows = documents.rows(context.sql, snapshot.doc_ids.numbers(docs))
    highlighters = _Highlighters(query, weights, snapshot.settings.analyzer)
    nearest = map(blend.passage, docs) if blend else repeat(None)
    return Hits(map(Hit, rows, scores, repeat(highlighters), nearest))
