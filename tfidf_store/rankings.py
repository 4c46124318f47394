"""The ways to score a document, and their names. The kernel works out the formulas."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

from tfidf_store.errors import InvalidInputError
from tfidf_store.kernel import Formula
from tfidf_store.models import real_number

Tf = Literal["log", "relative", "count", "binary"]
Idf = Literal["smooth", "plain", "none"]

_formula = lru_cache(maxsize=8)(Formula)  # Making one fills its tables.


@dataclass(frozen=True)
class TfIdf:
    """The cosine of the query's and the document's tf × idf vectors, times (length / mean length) ^ pivot."""

    tf: Tf = "log"
    idf: Idf = "smooth"
    pivot: float = 0.0

    def __post_init__(self) -> None:
        for name, value, known in (("tf", self.tf, get_args(Tf)), ("idf", self.idf, get_args(Idf))):
            if value not in known:
                raise InvalidInputError(f"unknown {name} {value!r}; choose one of {', '.join(known)}")
        object.__setattr__(self, "pivot", real_number("pivot", self.pivot, 0, 1))

    @property
    def cosine(self) -> "TfIdf":
        """The same ranking without its pivot."""
        return TfIdf(self.tf, self.idf)

    def formula(self, documents: int) -> Formula:
        return _formula(self.tf, self.idf, documents)

    def idf_of(self, documents: int, df: int) -> float:
        return self.formula(documents).idf(df)


@dataclass(frozen=True)
class Relevance(TfIdf):
    """A pivoted cosine with word forms, no function words, and bonuses for the title and headings."""

    pivot: float = 0.25


@dataclass(frozen=True)
class BM25:
    """The sum of tf × idf over the query's words, with a tf that levels off."""

    k1: float = 1.2
    b: float = 0.75

    def __post_init__(self) -> None:
        object.__setattr__(self, "k1", real_number("k1", self.k1, 0, 1000))
        object.__setattr__(self, "b", real_number("b", self.b, 0, 1))

    def formula(self, documents: int) -> Formula:
        """Its tf is the query's. A document's is in `Weights`."""
        return _formula("count", "bm25", documents)

    def idf_of(self, documents: int, df: int) -> float:
        return self.formula(documents).idf(df)


Ranking = TfIdf | BM25
RankingChoice = Ranking | str | None

NAMED: dict[str, Ranking] = {
    "relevance": Relevance(),
    "pivoted": TfIdf("log", "smooth", 0.25),
    "tfidf": TfIdf("log", "smooth"),
    "classic": TfIdf("relative", "plain"),
    "sklearn": TfIdf("count", "smooth"),
    "bm25": BM25(),
}
DEFAULT_RANKING = NAMED["relevance"]
_VARIANTS = {f"{tf}-{idf}": TfIdf(tf, idf) for tf in get_args(Tf) for idf in get_args(Idf)}


def ranking_from(choice: object) -> Ranking:
    """Return the ranking that an object, a name or a pair such as "binary-plain" stands for."""
    if isinstance(choice, str) and (found := NAMED.get(choice.lower()) or _VARIANTS.get(choice.lower())):
        return found
    if isinstance(choice, TfIdf | BM25):
        return choice
    raise InvalidInputError(
        f"unknown ranking {choice!r}; choose {', '.join(NAMED)}, or a tf ({', '.join(get_args(Tf))}) "
        f"and an idf ({', '.join(get_args(Idf))}) as in binary-plain"
    )


def name_of(ranking: Ranking) -> str:
    """Return a ranking's name, or its repr if it has none."""
    return next((name for name, known in (NAMED | _VARIANTS).items() if known == ranking), repr(ranking))


def to_json(ranking: Ranking) -> str:
    return json.dumps(vars(ranking) | ({"relevance": True} if isinstance(ranking, Relevance) else {}))


def from_json(saved: str) -> Ranking:
    fields = dict(json.loads(saved))
    kind = BM25 if "k1" in fields else Relevance if fields.pop("relevance", False) else TfIdf
    return kind(**fields)
