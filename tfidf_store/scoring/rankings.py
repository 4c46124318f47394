"""The ways to score a document, and their names."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from tfidf_store.arrays import Floats, Ints
from tfidf_store.errors import InvalidInputError
from tfidf_store.models import real_number

Tf = Literal["log", "relative", "count", "binary"]
Idf = Literal["smooth", "plain"]

_SMALL_COUNTS = 256


@dataclass(frozen=True)
class TfIdf:
    """The cosine of the query's and the document's tf × idf vectors."""

    tf: Tf = "log"
    idf: Idf = "smooth"

    def __post_init__(self) -> None:
        for name, value, known in (("tf", self.tf, get_args(Tf)), ("idf", self.idf, get_args(Idf))):
            if value not in known:
                raise InvalidInputError(f"unknown {name} {value!r}; choose one of {', '.join(known)}")

    def idf_of(self, documents: int, df: Any) -> Any:
        """Return the idf for one df, or for an array of them."""
        log = math.log if type(df) is int else np.log
        return log((1 + documents) / (1 + df)) + 1 if self.idf == "smooth" else log(documents / df)

    def tf_of(self, counts: Ints, length: int) -> Floats:
        """Return the tf for each count in a text of this length."""
        tfs: Floats = self.unscaled_tf_of(counts)
        return tfs / max(length, 1) if self.tf == "relative" else tfs

    def unscaled_tf_of(self, counts: Ints, kind: type[Any] = np.float64) -> NDArray[Any]:
        """Return the tf but for the division by the text's length, which no cosine can see."""
        tfs = self._small_tfs[kind].take(counts, mode="clip")
        if counts.itemsize > 1 and np.count_nonzero(is_large := counts >= _SMALL_COUNTS):
            tfs[is_large] = self._formula(counts[is_large])
        return tfs

    def unscaled_tf_of_one(self, count: int) -> float:
        is_small = count < _SMALL_COUNTS
        return float(self._small_tfs[np.float64][count] if is_small else self._formula(np.array([count]))[0])

    @cached_property
    def _small_tfs(self) -> dict[type[Any], NDArray[Any]]:
        return {
            kind: self._formula(np.arange(_SMALL_COUNTS)).astype(kind) for kind in (np.float32, np.float64)
        }

    def _formula(self, counts: Ints) -> Floats:
        if self.tf == "log":
            logs: Floats = np.log(np.maximum(counts, 1), dtype=np.float64) + (counts > 0)
            return logs
        return (counts > 0 if self.tf == "binary" else counts).astype(np.float64)


@dataclass(frozen=True)
class BM25:
    """The sum of tf × idf over the query's words, with a tf that levels off."""

    k1: float = 1.2
    b: float = 0.75

    def __post_init__(self) -> None:
        object.__setattr__(self, "k1", real_number("k1", self.k1, 0, 1000))
        object.__setattr__(self, "b", real_number("b", self.b, 0, 1))

    def idf_of(self, documents: int, df: int) -> float:
        return math.log1p((documents - df + 0.5) / (df + 0.5))

    def tf_of(
        self, counts: Ints, lengths: Ints, mean_length: float, kind: type[Any] = np.float64
    ) -> NDArray[Any]:
        """Return the tf for each count, given the length of its document."""
        damping = lengths.astype(kind)
        damping *= self.k1 * self.b / mean_length
        damping += self.k1 * (1 - self.b) or 1e-30  # A count of 0 must never give 0 / 0.
        tfs = counts.astype(kind)
        tfs /= tfs + damping
        return tfs


Ranking = TfIdf | BM25

NAMED: dict[str, Ranking] = {
    "tfidf": TfIdf("log", "smooth"),
    "classic": TfIdf("relative", "plain"),
    "sklearn": TfIdf("count", "smooth"),
    "bm25": BM25(),
}
_VARIANTS = {f"{tf}-{idf}": TfIdf(tf, idf) for tf in get_args(Tf) for idf in get_args(Idf)}


def ranking_from(choice: object) -> Ranking:
    """Return the ranking that an object, a name or a pair such as "binary-plain" stands for."""
    if isinstance(choice, TfIdf | BM25):
        return choice
    if isinstance(choice, str) and (found := NAMED.get(choice.lower()) or _VARIANTS.get(choice.lower())):
        return found
    raise InvalidInputError(
        f"unknown ranking {choice!r}; choose {', '.join(NAMED)}, or a tf ({', '.join(get_args(Tf))}) "
        f"and an idf ({', '.join(get_args(Idf))}) as in binary-plain"
    )


def name_of(ranking: Ranking) -> str:
    """Return a ranking's name, or its repr if it has none."""
    return next((name for name, known in (NAMED | _VARIANTS).items() if known == ranking), repr(ranking))
