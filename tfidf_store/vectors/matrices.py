"""The vocabulary, and the documents as a sparse matrix over it, on scikit-learn's terms."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.arrays import NO_INTS, Floats, Ints, bounds_of, run_numbers, sizes_of
from tfidf_store.errors import InvalidInputError, MissingExtraError
from tfidf_store.index.norms import idfs
from tfidf_store.index.reading import all_postings, in_batches, vectors_of
from tfidf_store.index.state import Index
from tfidf_store.models import real_number, whole_number
from tfidf_store.scoring.rankings import TfIdf
from tfidf_store.tables import documents
from tfidf_store.tables.runs import Counts


class Limits(NamedTuple):
    """An integer is a number of documents, and a float a share of them."""

    min_df: float
    max_df: float
    max_features: int | None


@dataclass(eq=False)
class Matrix:
    """One unit row for each of `ids`, and one column for each of `tokens`, as they were when it was made."""

    values: Any = field(repr=False)
    """A SciPy CSR matrix."""
    ids: list[str] = field(repr=False)
    tokens: list[str] = field(repr=False)
    _idfs: Floats = field(repr=False)
    _analyzer: Analyzer
    _ranking: TfIdf

    def transform(self, texts: Iterable[str]) -> Any:
        """Return unit rows for new texts, in the same columns and with the same idf."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise InvalidInputError("transform takes several texts; pass a list such as [text]")
        known = self._columns
        rows = [
            Counter(known[token] for token in self._analyzer.tokens(text) if token in known) for text in texts
        ]
        columns = np.array([column for row in rows for column in row], np.int32)
        counts = np.array([count for row in rows for count in row.values()], np.int32)
        return _unit_rows(Counts(columns, counts, bounds_of(list(map(len, rows)))), self._idfs, self._ranking)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {token: column for column, token in enumerate(self.tokens)}


def vocabulary(index: Index, limits: Limits) -> tuple[list[str], Ints]:
    """Return the live tokens that are within the limits, in alphabetical order, and their numbers."""
    least, most = _documents("min_df", limits.min_df, index), _documents("max_df", limits.max_df, index)
    if most < least and index.document_count and limits.max_df != 1.0:
        raise InvalidInputError("max_df allows fewer documents than min_df asks for; widen them")
    names, listed = index.vocabulary.everything(index.sql)
    order = np.array(sorted(range(len(names)), key=names.__getitem__), np.intp)
    numbers = np.array(listed, np.intp)[order]
    df = index.df[numbers]
    kept = ((df >= max(least, 1)) & (df <= most) & ~index.is_spelling[numbers]).nonzero()[0]
    if limits.max_features is not None and len(kept) > whole_number("max_features", limits.max_features, 1):
        # The very sort that scikit-learn makes, so that ties fall the same way.
        kept = np.sort(kept[(-_total_counts(index)[numbers[kept]]).argsort()[: limits.max_features]])
    return [names[place] for place in order[kept].tolist()], numbers[kept]


def matrix(index: Index, ranking: TfIdf, slots: Ints, limits: Limits) -> Matrix:
    tokens, numbers = vocabulary(index, limits)
    column_of = np.full(len(index.df), -1, np.int32)
    column_of[numbers] = np.arange(len(numbers))
    columns, counts, sizes = [NO_INTS], [NO_INTS], [NO_INTS]
    for batch in in_batches(index, slots):
        vectors = vectors_of(index, batch)
        mapped = column_of.take(vectors.keys)
        is_kept = mapped >= 0
        columns.append(mapped[is_kept])
        counts.append(vectors.counts[is_kept])
        sizes.append(sizes_of(bounds_of(is_kept)[vectors.bounds]))
    rows = Counts(np.concatenate(columns), np.concatenate(counts), bounds_of(np.concatenate(sizes)))
    column_idfs = idfs(index, ranking, numbers)
    ids = documents.field_values(index.sql, "id", index.documents[slots].tolist())
    return Matrix(
        _unit_rows(rows, column_idfs, ranking), ids, tokens, column_idfs, index.settings.analyzer, ranking
    )


def unit_weights(rows: Counts, key_idfs: Floats, ranking: TfIdf) -> Floats:
    """Return tf × idf for each entry, scaled so that every row that weighs anything has length 1."""
    weights = ranking.unscaled_tf_of(rows.counts)
    weights *= key_idfs.take(rows.keys)
    norms = np.sqrt(np.bincount(run_numbers(rows.bounds), weights * weights, len(rows.bounds) - 1))
    weights /= np.where(norms > 0, norms, 1).repeat(sizes_of(rows.bounds))
    return weights


def _unit_rows(rows: Counts, column_idfs: Floats, ranking: TfIdf) -> Any:
    try:
        from scipy.sparse import csr_matrix
    except ImportError as error:
        raise MissingExtraError("matrix()", "matrix") from error
    shape = len(rows.bounds) - 1, len(column_idfs)
    values = csr_matrix((unit_weights(rows, column_idfs, ranking), rows.keys, rows.bounds), shape)
    values.sort_indices()
    values.eliminate_zeros()
    return values


def _documents(name: str, limit: float, index: Index) -> float:
    if isinstance(limit, Integral):
        return whole_number(name, limit)
    return real_number(f"{name}, as a share of the documents,", limit, 0, 1) * index.document_count


def _total_counts(index: Index) -> Floats:
    totals = np.zeros(len(index.df))
    for part in all_postings(index):
        live_counts = part.counts * index.is_live.take(part.slots)
        np.add.at(totals, part.tokens, sizes_of(bounds_of(live_counts)[part.bounds]).astype(np.float64))
    return totals
