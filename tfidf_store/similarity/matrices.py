"""Documents or texts as a SciPy matrix over their vocabulary, on scikit-learn's terms."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from tfidf_store import html_tables
from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError, MissingExtraError
from tfidf_store.index.context import Context
from tfidf_store.index.settings import Settings
from tfidf_store.kernel import Columns, SparseRows, zeros
from tfidf_store.models import Where
from tfidf_store.rankings import RankingChoice, TfIdf, name_of
from tfidf_store.similarity.rows import chosen_docs, columns_for, looked_up_rows, scanned_rows
from tfidf_store.similarity.texts import TextVectors
from tfidf_store.similarity.vocabulary import Limits, all_tokens, labeller, limited, within

_SHOWN_ROWS = _SHOWN_COLUMNS = 10


@dataclass(eq=False, repr=False)
class Matrix:
    """One unit row for each of `ids`, and one column for each of `tokens`, as they were when it was made."""

    values: Any
    """A SciPy CSR matrix."""
    ids: list[str]
    tokens: list[str]
    idf: Any
    """A NumPy array with each column's idf."""
    _spellings: dict[str, int]
    _analyzer: Analyzer
    _ranking: TfIdf

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        *,
        analyzer: Analyzer | None = None,
        ranking: RankingChoice = "tfidf",
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
    ) -> Self:
        """Return the matrix that a store of these texts would give, without one. The ids count from "0"."""
        if not isinstance(analyzer, Analyzer | None):
            raise InvalidInputError(f"analyzer must be an Analyzer, not {analyzer!r:.80}")
        np, _ = _libraries()
        analyzer = analyzer or Analyzer()
        cosine = Settings(analyzer, TfIdf(), {}).chosen_cosine(ranking)
        vectors = TextVectors(analyzer, texts)
        limits = Limits(min_df, max_df, max_features)
        kept = limited(vectors.vocabulary, limits, vectors.count, vectors.occurrences)
        formula = cosine.formula(vectors.count)
        values = _csr(
            vectors.rows(Columns(kept.numbers, formula.idf_table(vectors.dfs)), formula), len(kept.dfs)
        )
        idf = np.asarray(formula.idf_table(array("I", kept.dfs)))
        spellings = vectors.vocabulary.spellings() if analyzer.language else {}
        return cls(
            values, list(map(str, range(vectors.count))), kept.tokens, idf, spellings, analyzer, cosine
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ids), len(self.tokens)

    @cached_property
    def labels(self) -> list[str]:
        """The tokens as real words: each stem in the spelling that most documents have."""
        return list(map(labeller(self._analyzer, self._spellings), self.tokens))

    @cached_property
    def columns(self) -> dict[str, int]:
        """Each token's column."""
        return dict(zip(self.tokens, range(len(self.tokens)), strict=True))

    def transform(self, texts: Iterable[str]) -> Any:
        """Return unit rows for new texts, in the same columns and with the same idf."""
        vectors, known = TextVectors(self._analyzer, texts), self.columns
        # The texts' own tokens get columns first, so the work does not grow with the vocabulary.
        held = {number: known[name] for number, name in enumerate(vectors.vocabulary.tokens) if name in known}
        idfs = zeros("d", len(vectors.dfs))
        for number, idf in zip(held, self.idf[list(held.values())].tolist(), strict=True):
            idfs[number] = idf
        rows = vectors.rows(Columns(list(held), idfs), self._ranking.formula(0))
        values = _csr(rows, len(self.tokens), list(held.values()))
        values.sort_indices()
        return values

    def __repr__(self) -> str:
        return f"Matrix({len(self.ids):,} documents × {len(self.tokens):,} tokens, {name_of(self._ranking)})"

    def _repr_html_(self) -> str:
        corner = self.values[:_SHOWN_ROWS]
        heaviest = (-corner.sum(axis=0).A1).argsort(kind="stable")[:_SHOWN_COLUMNS]
        rows = zip(self.ids, corner[:, heaviest].toarray().tolist(), strict=False)
        return html_tables.table(
            ["", *(self.labels[column] for column in heaviest)],
            [[id, *cells] for id, cells in rows],
            f"{self!r}: its first rows, and their heaviest columns",
        )


def matrix(
    context: Context, ids: Iterable[str] | None, where: Where | None, choice: RankingChoice, limits: Limits
) -> Matrix:
    np, _ = _libraries()
    analyzer, ranking = context.snapshot.settings.analyzer, context.snapshot.settings.chosen_cosine(choice)
    docs, everything = chosen_docs(context, ids, where), all_tokens(context)
    kept = within(context, everything, limits)
    columns = columns_for(context, ranking, kept.numbers)
    rows = (scanned_rows if ids is None else looked_up_rows)(context, ranking, columns, docs)
    values = _csr(rows, columns.count)
    values.sort_indices()
    idf = np.asarray(ranking.formula(context.snapshot.live_count).idf_table(array("I", kept.dfs)))
    spellings = everything.spellings() if analyzer.language else {}
    return Matrix(values, context.ids_of(docs), kept.tokens, idf, spellings, analyzer, ranking)


def _csr(rows: SparseRows, width: int, renumbering: list[int] | None = None) -> Any:
    np, csr_matrix = _libraries()
    weights, columns = map(np.asarray, rows.unit_rows())
    if renumbering is not None:
        columns = np.array(renumbering, np.int32)[columns]
    values = csr_matrix((weights, columns, np.array(rows.bounds, np.int64)), (len(rows.bounds) - 1, width))
    values.eliminate_zeros()
    return values


def _libraries() -> tuple[Any, Any]:
    try:
        import numpy
        from scipy.sparse import csr_matrix
    except ImportError as error:
        raise MissingExtraError("matrix()", "matrix") from error
    return numpy, csr_matrix
