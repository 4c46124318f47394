"""Our analyzer and kernel as a scikit-learn transformer. It needs no store."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

from tfidf_store import Analyzer, InvalidInputError, Matrix, MissingExtraError, TfIdf

try:
    import numpy as np
    from sklearn.base import BaseEstimator, TransformerMixin  # type: ignore[import-untyped]
    from sklearn.utils.validation import check_is_fitted  # type: ignore[import-untyped]
except ImportError as error:
    raise MissingExtraError("TfidfStoreVectorizer", "sklearn") from error


class TfidfStoreVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Turns texts into the unit rows of a sparse tf × idf matrix. The parameters are `Matrix.from_texts`'s.

    With the same tokens, the ranking "sklearn" equals `TfidfVectorizer()`, and "tfidf" `sublinear_tf=True`.
    """

    def __init__(
        self,
        *,
        analyzer: Analyzer | None = None,
        ranking: str | TfIdf = "tfidf",
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
    ) -> None:
        self.analyzer = analyzer
        self.ranking = ranking
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features

    def fit(self, raw_documents: Iterable[str], y: object = None) -> Self:
        """Learn the vocabulary and the idf."""
        self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[str], y: object = None) -> Any:
        """Learn the vocabulary and the idf, and return the texts' rows."""
        matrix = Matrix.from_texts(raw_documents, **self.get_params(deep=False))
        if not matrix.tokens:
            raise InvalidInputError("no token is left; give texts with words, or widen min_df and max_df")
        self._fitted = replace(matrix, values=matrix.values[:0], ids=[])
        self.idf_ = matrix.idf
        return matrix.values

    def transform(self, raw_documents: Iterable[str]) -> Any:
        """Return the texts' rows. Tokens that were not learned are left out."""
        check_is_fitted(self)
        return self._fitted.transform(raw_documents)

    @property
    def vocabulary_(self) -> dict[str, int]:
        """Each token's column."""
        check_is_fitted(self)
        return self._fitted.columns

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """Return each column's name, with real words in the place of stems."""
        check_is_fitted(self)
        return np.array(self._fitted.labels, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
