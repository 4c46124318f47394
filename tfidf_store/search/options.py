"""A search's arguments, apart from its query."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tfidf_store.errors import InvalidInputError
from tfidf_store.models import Where, real_number
from tfidf_store.scoring.rankings import RankingChoice


class Matching(NamedTuple):
    """The arguments that decide which documents match, and with what score."""

    where: Where | None = None
    ranking: RankingChoice = None
    match: str = "any"
    literal: bool = False
    min_score: float | None = None
    expand: bool = False
    boost: str | None = None
    prefix: bool = False
    typos: bool = False
    synonyms: Mapping[str, Sequence[str]] | None = None

    @property
    def least_score(self) -> float | None:
        """`min_score`, checked."""
        return None if self.min_score is None else real_number("min_score", self.min_score)

    @classmethod
    def of(cls, **options: Any) -> "Matching":
        _require_known(options, cls._fields)
        return cls(**options)


class Paging(NamedTuple):
    """The arguments that decide which matches are returned, and in what order."""

    limit: int = 10
    offset: int = 0
    order_by: str | Sequence[str] | None = None
    per_source: int | None = None


def split_options(options: dict[str, Any]) -> tuple[Matching, Paging]:
    _require_known(options, Matching._fields + Paging._fields)
    paging = Paging(**{name: options.pop(name) for name in Paging._fields if name in options})
    return Matching(**options), paging


def _require_known(options: dict[str, Any], names: tuple[str, ...]) -> None:
    if unknown := options.keys() - names:
        raise InvalidInputError(f"unknown option {min(unknown)!r}; choose among {', '.join(names)}")
