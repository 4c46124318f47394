"""The documents as a sparse matrix over the vocabulary, on scikit-learn's terms."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError, MissingExtraError
from tfidf_store.index.context import Context
from tfidf_store.kernel import Columns, SparseRows
from tfidf_store.models import Where
from tfidf_store.scoring.rankings import RankingChoice, TfIdf
from tfidf_store.vectors.rows import columns_for, looked_up_rows, passing_docs, scanned_rows
from tfidf_store.vectors.vocabulary import Limits, vocabulary_of


@dataclass(eq=False)
class Matrix:
    """One unit row for each of `ids`, and one column for each of `tokens`, as they were when it was made."""

    values: Any = field(repr=False)
    ids: list[str] = field(repr=False)
    tokens: list[str] = field(repr=False)
    _idfs: Any = field(repr=False)
    _analyzer: Analyzer
    _ranking: TfIdf

    def transform(self, texts: Iterable[str]) -> Any:
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise InvalidInputError("transform takes several texts; pass a list such as [text]")
        known = self._columns
        rows = SparseRows(Columns(range(len(known)), self._idfs), self._ranking.formula(0))
        for text in texts:
            counts = Counter(known[token] for token in self._analyzer.tokens(text) if token in known)
            rows.add(array("I", counts), array("I", counts.values()))
        return _csr(rows, len(known))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {token: column for column, token in enumerate(self.tokens)}


def matrix(
    context: Context, ids: Iterable[str] | None, where: Where | None, choice: RankingChoice, limits: Limits
) -> Matrix:
    settings = context.snapshot.settings
    ranking, found = settings.chosen_cosine(choice), vocabulary_of(context, limits)
    columns = columns_for(context, ranking, found.numbers)
    docs = passing_docs(context, where) if ids is None else list(map(context.doc_of, ids))
    rows = (scanned_rows if ids is None else looked_up_rows)(context, ranking, columns, docs)
    idfs = array("d", map(ranking.formula(context.snapshot.live_count).idf, found.dfs))
    return Matrix(
        _csr(rows, columns.count), context.ids_of(docs), found.tokens, idfs, settings.analyzer, ranking
    )


def _csr(rows: SparseRows, width: int) -> Any:
    try:
        import numpy as np
        from scipy.sparse import csr_matrix
    except ImportError as error:
        raise MissingExtraError("matrix()", "matrix") from error
    weights, columns = rows.unit_rows()
    parts = np.asarray(weights), np.asarray(columns), np.asarray(rows.bounds).astype(np.int64)
    values = csr_matrix(parts, (len(rows.bounds) - 1, width))
    values.sort_indices()
    values.eliminate_zeros()
    return values
