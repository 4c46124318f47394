"""Reads many documents' vectors at once, as the rows of a sparse matrix."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.context import Context
from tfidf_store.index.forward_index import vectors_of
from tfidf_store.kernel import Columns, SparseRows, mask_of, zeros
from tfidf_store.models import Where
from tfidf_store.rankings import TfIdf
from tfidf_store.search.filters.passing import passing_docs, selected
from tfidf_store.tables import segments

_SCANNED_SHARE = 1 / 16
"""Above this share of the documents, one pass over all vectors is quicker than looking each up."""
_DOCUMENTS_PER_SUM = 20_000


def chosen_docs(context: Context, ids: Iterable[str] | None, where: Where | None) -> Any:
    """Return the doc ids of the documents that pass a filter: all of them, or some in the order given."""
    if ids is None:
        return passing_docs(context, where)
    docs = list(map(context.doc_of, ids))
    selection = selected(context, where)
    return [doc for doc in docs if selection.mask[doc]] if selection else docs


def columns_for(context: Context, ranking: TfIdf, numbers: Sequence[int]) -> Columns:
    """Give each of some tokens a column. An unscored token's idf is 0."""
    snapshot = context.snapshot
    return Columns(numbers, ranking.formula(snapshot.live_count).idf_table(snapshot.recent.all_dfs()))


def looked_up_rows(
    context: Context, ranking: TfIdf, columns: Columns, docs: Sequence[int | None]
) -> SparseRows:
    """Return a row for each of some doc ids, in any order. That of None is empty."""
    rows = SparseRows(columns, ranking.formula(context.snapshot.live_count))
    vectors, empty = vectors_of(context, [doc for doc in docs if doc is not None]), zeros("I", 0)
    for doc in docs:
        rows.add(*((empty, empty) if doc is None else next(vectors)))
    return rows


def scanned_rows(context: Context, ranking: TfIdf, columns: Columns, docs: Any) -> SparseRows:
    """Return a row for each of an ascending array of doc ids."""
    [rows] = _batches(context, ranking, columns, docs, len(docs))
    return rows


def totals(context: Context, ranking: TfIdf, docs: Any) -> "tuple[array[float], array[float]]":
    """Return two arrays by token number: the sum of some documents' unit vectors, and of their counts."""
    columns = columns_for(context, ranking, range(len(context.snapshot.recent.all_dfs())))
    weights, counts = zeros("d", columns.count), zeros("d", columns.count)
    for rows in _batches(context, ranking, columns, docs, _DOCUMENTS_PER_SUM):
        rows.add_to_totals(weights, counts)
    return weights, counts


def _batches(
    context: Context, ranking: TfIdf, columns: Columns, docs: Any, size: int
) -> Iterator[SparseRows]:
    """Yield the documents' rows, about so many at a time."""
    snapshot = context.snapshot
    formula = ranking.formula(snapshot.live_count)
    rows, done = SparseRows(columns, formula), 0
    if len(docs) > _SCANNED_SHARE * snapshot.doc_count:
        mask = mask_of(docs, snapshot.doc_count)
        for segment in snapshot.generation.segments:
            doc = segment.first_doc
            for _, stored in segments.scan_vectors(context.sql, segment.number):
                doc = rows.add_stored(stored, doc, mask)
                if len(rows.bounds) - 1 > size:
                    yield rows
                    rows = SparseRows(columns, formula)
            if doc != segment.doc_stop:
                raise CorruptStoreError("a document's vector is missing")
        done = mask.count(1, 0, snapshot.flushed_count)
    for vector in vectors_of(context, docs[done:]):
        rows.add(*vector)
    yield rows
