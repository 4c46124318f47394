"""The nearest documents of each item of a list: of many texts, or of many documents."""

from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from itertools import accumulate, cycle
from typing import Any, overload

from tfidf_store.analysis.unscored_tokens import is_unscored
from tfidf_store.errors import InvalidInputError
from tfidf_store.index.context import Context
from tfidf_store.index.term_dictionary import numbers_of
from tfidf_store.kernel import Columns, InvertedRows, NearestRows, SparseRows, places_between, zeros
from tfidf_store.models import Progress, Where, real_number, whole_number
from tfidf_store.query.tree import Query
from tfidf_store.rankings import RankingChoice, TfIdf
from tfidf_store.search.filters.passing import passing_docs
from tfidf_store.search.hits import Hit, Hits, load_hits
from tfidf_store.similarity.rows import columns_for, looked_up_rows, scanned_rows
from tfidf_store.similarity.texts import TextVectors, require_several
from tfidf_store.tables import log
from tfidf_store.values import as_frame, as_id, is_missing
from tfidf_store.worker import worker_per_core

_QUERIES_PER_TASK = 64


class Matches(Sequence[Hits]):
    """The hits of each text or id, in the order given. They are made on demand, as there may be millions."""

    def __init__(
        self, queries: list[str | None], sizes: Iterable[int], hits: list[Hit], scores: Sequence[float]
    ) -> None:
        """Take every pair's hit and score. A document has one hit, which all its pairs share."""
        self._queries, self._hits, self._scores = queries, hits, scores
        self._bounds = array("Q", accumulate(sizes, initial=0))

    def to_frame(self, library: str = "pandas") -> Any:
        """Return a pandas or polars frame with a row for each pair. `position` counts the queries from 0."""
        pairs = [(place, rank) for place in range(len(self)) for rank in range(len(self._pairs_of(place)))]
        columns: dict[str, list[Any]] = {
            "position": [place for place, _ in pairs],
            "query": [self._queries[place] for place, _ in pairs],
            "rank": [rank + 1 for _, rank in pairs],
            "id": [hit.id for hit in self._hits],
            "score": list(self._scores),
            "title": [hit.title for hit in self._hits],
            "text": [hit.text for hit in self._hits],
        }
        return as_frame(columns, library)

    def __len__(self) -> int:
        return len(self._queries)

    @overload
    def __getitem__(self, place: int) -> Hits: ...

    @overload
    def __getitem__(self, place: slice) -> list[Hits]: ...

    def __getitem__(self, place: int | slice) -> Hits | list[Hits]:
        wanted = range(len(self))[place]
        if isinstance(wanted, range):
            return [self[each] for each in wanted]
        return Hits(map(self._hit, self._pairs_of(wanted)))

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Matches | list) else NotImplemented

    def __repr__(self) -> str:
        return f"Matches({self[:3]!r}{f' and {len(self) - 3:,} more' if len(self) > 3 else ''})"

    def _pairs_of(self, place: int) -> range:
        return range(self._bounds[place], self._bounds[place + 1])

    def _hit(self, pair: int) -> Hit:
        hit = copy(self._hits[pair])
        hit.score = self._scores[pair]
        return hit


def listed_queries(texts: Iterable[Any] | None, ids: Iterable[Any] | None) -> list[str | None]:
    """Return the texts or else the ids, with None for each missing value."""
    if (texts is None) == (ids is None):
        raise InvalidInputError("similar_many takes either texts or ids=")
    given = require_several(texts, "text") if ids is None else map(as_id, require_several(ids, "id"))
    return [None if is_missing(each) else each for each in given]


def similar_many(
    context: Context,
    queries: list[str | None],
    are_ids: bool,
    limit: int,
    where: Where | None,
    min_score: float | None,
    choice: RankingChoice,
    progress: Progress | None,
) -> Matches:
    snapshot, limit = context.snapshot, whole_number("limit", limit)
    least = 0.0 if min_score is None else real_number("min_score", min_score)
    ranking, docs = snapshot.settings.chosen_cosine(choice), passing_docs(context, where)
    numbers = places_between(snapshot.recent.all_dfs().tolist(), 1, snapshot.live_count)
    columns = columns_for(context, ranking, numbers)
    if are_ids:
        own = [None if id is None else context.doc_of(id) for id in queries]
        asked = looked_up_rows(context, ranking, columns, own)
    else:
        own = [None] * len(queries)
        asked = _text_rows(context, ranking, numbers, ("" if text is None else text for text in queries))
    own_rows = array("I", (_row_of(doc, docs) for doc in own))
    index = InvertedRows(scanned_rows(context, ranking, columns, docs), asked)
    new_finder = partial(NearestRows, index, asked, own_rows, min(limit, len(docs)), max(least, 0.0))
    head = log.head(context.sql)
    sizes, rows, scores = _on_all_cores(new_finder, len(queries), progress)
    if log.head(context.sql) != head:  # A connection sees its own writes.
        raise InvalidInputError("the progress callback changed the store; write after similar_many returns")

    found = sorted(set(rows))
    hits = dict(
        zip(found, load_hits(context, [(docs[row], 0.0) for row in found], Query([]), {}), strict=True)
    )
    return Matches(queries, sizes, list(map(hits.__getitem__, rows)), scores)


def _text_rows(context: Context, ranking: TfIdf, numbers: list[int], texts: Iterable[str]) -> SparseRows:
    """Give each text a row over the store's tokens, and after them those that no document holds."""
    snapshot = context.snapshot
    vectors, formula = TextVectors(snapshot.settings.analyzer, texts), ranking.formula(snapshot.live_count)
    scored = {
        name: own for name, own, df in zip(*vectors.vocabulary, strict=True) if df and not is_unscored(name)
    }
    tokens, idfs = [-1] * len(numbers), zeros("d", len(vectors.dfs))
    for own, number in zip(scored.values(), numbers_of(context, list(scored)), strict=True):
        if df := snapshot.recent.df(number):
            tokens[bisect_left(numbers, number)] = own
        else:
            tokens.append(own)
        idfs[own] = formula.idf(df or 1)
    return vectors.rows(Columns(tokens, idfs), formula)


def _row_of(doc: int | None, docs: Sequence[int]) -> int:
    """Return a doc id's place among some that ascend, or else their number."""
    row = len(docs) if doc is None else bisect_left(docs, doc)
    return row if row < len(docs) and docs[row] == doc else len(docs)


def _on_all_cores(
    new_finder: Callable[[], NearestRows], count: int, progress: Progress | None
) -> "tuple[array[int], array[int], array[float]]":
    """Return what `NearestRows.find` would for all queries. This thread only waits, so it hears Ctrl-C."""
    starts = range(0, count, _QUERIES_PER_TASK)
    found = zeros("I", 0), zeros("I", 0), zeros("d", 0)
    with worker_per_core(len(starts)) as workers:
        crew = [(worker, new_finder()) for worker in workers]
        tasks = deque(
            worker.submit(partial(finder.find, start, min(start + _QUERIES_PER_TASK, count)))
            for start, (worker, finder) in zip(starts, cycle(crew))
        )
        while tasks:
            for whole, part in zip(found, tasks.popleft().result(), strict=True):
                whole.extend(part)
            if progress:
                progress(len(found[0]), count)
    return found
