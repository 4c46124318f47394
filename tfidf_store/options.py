"""The options of a search. Each is declared here alone, for the API and the command line alike."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypedDict, cast

from tfidf_store.errors import InvalidInputError

if TYPE_CHECKING:
    from tfidf_store.rankings import Ranking

DEFAULT_MEANING = 0.4


class Option(NamedTuple):
    default: Any
    flag: str = ""
    """Its spelling on the command line, such as `-n --limit N`."""
    help: str = ""


class MatchOptions(TypedDict, total=False):
    """They decide which documents match, and with what score."""

    where: Annotated[Mapping[str, Any] | None, Option(None)]
    match: Annotated[str, Option("any", "--all-words", "Require every word.")]
    literal: Annotated[bool, Option(False, "--literal", "Take quotes and operators as text.")]
    prefix: Annotated[bool, Option(False, "--prefix", "The last word may be unfinished.")]
    typos: Annotated[bool, Option(False, "--typos", "Match near spellings too.")]
    synonyms: Annotated[
        Mapping[str, Sequence[str]] | None,
        Option(None, "--synonym WORD=OTHER", "Let a word match others too."),
    ]
    expand: Annotated[bool, Option(False, "--expand", "Add the best hits' heaviest words.")]
    meaning: Annotated[
        float, Option(DEFAULT_MEANING, "--meaning WEIGHT", "The model's weight, from 0 to 1, after `embed`.")
    ]
    boost: Annotated[str | None, Option(None, "--boost KEY", "Multiply each score by this metadata number.")]
    ranking: Annotated[
        "Ranking | str | None",
        Option(
            None,
            "--ranking NAME",
            "relevance, pivoted, tfidf, classic, sklearn, bm25, or a pair: binary-plain.",
        ),
    ]
    min_score: Annotated[float | None, Option(None, "--min-score SCORE", "Leave out lower scores.")]


class PageOptions(TypedDict, total=False):
    """They decide which of the matches are returned, and in what order."""

    limit: Annotated[int, Option(10, "-n --limit N", "The most to show.")]
    offset: Annotated[int, Option(0, "--offset N", "Skip the first N hits.")]
    order_by: Annotated[
        str | Sequence[str] | None,
        Option(None, "--order-by KEY", "Order by a key; -KEY descends, as in -modified. Repeatable."),
    ]
    per_source: Annotated[int | None, Option(None, "--per-source N", "At most N chunks of each source.")]


class SearchOptions(MatchOptions, PageOptions, total=False):
    """All that `Store.search` takes beside the query."""


DECLARED: dict[str, Option] = {
    name: hint.__metadata__[0] for name, hint in SearchOptions.__annotations__.items()
}
DEFAULTS = cast(SearchOptions, {name: option.default for name, option in DECLARED.items()})


def with_defaults(given: Mapping[str, Any], kind: type = SearchOptions) -> SearchOptions:
    """Return every option's value. Only those of one kind may be given."""
    if given and (unknown := given.keys() - kind.__annotations__):
        raise InvalidInputError(
            f"unknown option {min(unknown)!r}; choose among {', '.join(kind.__annotations__)}"
        )
    return {**DEFAULTS, **given}  # type: ignore[typeddict-item]
