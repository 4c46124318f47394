"""The index as a flush left it. It never changes, and every snapshot until the next flush shares it."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise
from operator import lt, sub
from typing import Any

from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.settings import Settings
from tfidf_store.kernel import DocIds, references_for
from tfidf_store.tables import documents, segments
from tfidf_store.tables.format import KEY_SPAN, are_own
from tfidf_store.tables.generation import Header, Saved, read_array
from tfidf_store.tables.segments import Segment


class Generation:
    """Its arrays are read when first needed, through any connection that sees it."""

    def __init__(self, sql: Sql, header: Header, settings: Settings) -> None:
        self.header = header
        self.stamp = header.stamp
        self.settings = settings
        self.segments = segments.read_all(sql)
        self.directories: dict[int, Any] = {}
        """The first tokens of each segment's rows, by its number, once some call has needed them."""
        self._arrays: dict[Saved, Any] = {}
        edges = [0, *(edge for each in self.segments for edge in (each.first_doc, each.doc_stop))]
        edges.append(header.doc_count)
        are_whole = all(type(number) is int and number >= 0 for each in self.segments for number in each)
        are_whole = are_whole and all(each.number < KEY_SPAN // 4 for each in self.segments)
        if not are_whole or edges[::2] != edges[1::2] or any(a > b for a, b in pairwise(edges)):
            raise CorruptStoreError("the segments do not cover the documents")
        runs = self.array(sql, Saved.FIRST_DOCS), self.array(sql, Saved.FIRST_NUMBERS)
        skipped = list(map(sub, runs[1], runs[0]))
        is_in_order = skipped == sorted(skipped) and all(map(lt, runs[0], runs[0][1:]))
        is_in_order = is_in_order and are_own(sql.collection, *runs[1][:1], *runs[1][-1:])
        # Each document takes some bytes of the file, so a damaged count cannot make us allocate hugely.
        if header.doc_count > documents.database_bytes(sql) or not is_in_order:
            raise CorruptStoreError("the documents' numbers are impossible")
        self.doc_ids = DocIds(*runs, header.doc_count)

    def require_possible(self, numbers: Iterable[int], logged_count: int, next_token: int) -> None:
        """Check the numbers of tokens that the log names, since the kernel indexes arrays by them."""
        is_in_reach = next_token <= max(self.header.token_count, 1) + logged_count
        if not is_in_reach or not all(type(each) is int and 0 < each < next_token for each in numbers):
            raise CorruptStoreError("the log holds an unknown token")

    def array(self, sql: Sql, which: Saved) -> Any:
        """Return one of the saved arrays, which nobody may change."""
        if which not in self._arrays:
            self._arrays[which] = read_array(sql, which, self._size_of(which))
        return self._arrays[which]

    def live(self, sql: Sql) -> bytes | None:
        """Return a byte for each doc id, 0 if its document has been removed. None means that all are live."""
        return bytes(self.array(sql, Saved.LIVE)) or None

    def references(self, sql: Sql) -> Any:
        """Return each token's reference idf. Exact norms have none saved: theirs are the flush's idfs."""
        if not self.header.is_exact:
            return self.array(sql, Saved.REFERENCES)
        formula = self.settings.cosine.formula(self.header.live_count)
        return references_for(formula.idf_table(self.array(sql, Saved.DFS)))

    def _size_of(self, which: Saved) -> int:
        header = self.header
        match which:
            case Saved.FIRST_DOCS | Saved.FIRST_NUMBERS:
                return header.run_count
            case Saved.REFERENCES if header.is_exact:
                return 0
            case Saved.DFS | Saved.REFERENCES:
                return header.token_count
            case Saved.LIVE if header.live_count == header.doc_count:
                return 0
        return header.doc_count


def vector_rows(sql: Sql, listed: list[Segment], docs: Iterable[int]) -> list[tuple[int, bytes]]:
    """Return each flushed document's place in its row of vectors, and that row."""
    firsts, places = [segment.first_doc for segment in listed], []
    for doc in docs:
        segment = listed[bisect_right(firsts, doc) - 1]
        places.append((segment.number, doc - segment.first_doc))
    return segments.vector_rows(sql, places)
