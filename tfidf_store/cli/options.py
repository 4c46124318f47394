"""The arguments and options that several commands share."""

import os
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from tfidf_store.cli import completion
from tfidf_store.cli.output import notice
from tfidf_store.cli.values import condition_from, moment_from, synonyms_from
from tfidf_store.options import DECLARED, MatchOptions, PageOptions, SearchOptions

if TYPE_CHECKING:
    from tfidf_store import Store

FILTERS, MATCHING, PAGE, OUTPUT = "Filters", "Matching", "The page", "Output"
"""Sections of the help."""

_SAME_TYPE = ({"md", "markdown", "mdx"}, {"html", "htm", "xhtml"}, {"yaml", "yml"})


def option(section: str | None, spelling: str, help: str, **settings: Any) -> Any:
    """Return an option from its spelling in the help, such as `-n --limit N`."""
    names = [word for word in spelling.split() if word.startswith("-")]
    metavar = next((word for word in spelling.split() if word not in names), None)
    return Option(*names, metavar=metavar, help=help, rich_help_panel=section, **settings)


Id = Annotated[str, Argument(metavar="ID", help="A document's id, or the path to its file.")]
AnyId = Annotated[str | None, Argument(metavar="ID", help="A document's id, or the path to its file.")]
Text = Annotated[str | None, option(None, "--text TEXT", "A new text instead; - for standard input.")]
Query = Annotated[
    list[str] | None,
    Argument(
        metavar="WORD",
        help='Words, "a phrase", +must, -not, prefix*, typo~, title:word, AND, OR and NOT.',
        autocompletion=completion.words,
    ),
]
Json = Annotated[bool, option(OUTPUT, "--json", "Print JSON.")]
Null = Annotated[bool, option(OUTPUT, "-0 --null", "End each path with a NUL byte, for xargs -0.")]
DryRun = Annotated[bool, option(None, "--dry-run", "Show what would change, and change nothing.")]
AnyLimit = Annotated[int | None, option(PAGE, "-n --limit N", "The most to show.", min=0)]

_TYPED_AS: dict[str, tuple[Any, Any, dict[str, Any]]] = {
    "match": (bool, False, {}),
    "synonyms": (list[str] | None, None, {}),
    "order_by": (list[str] | None, None, {"autocompletion": completion.fields}),
    "boost": (str | None, None, {"autocompletion": completion.keys}),
    "ranking": (str | None, None, {"autocompletion": lambda: completion.RANKINGS}),
    "limit": (int, 10, {"min": 0}),
    "offset": (int, 0, {"min": 0}),
    "per_source": (int | None, None, {"min": 1}),
}
"""The type, default and settings of the search options that are typed otherwise than Python takes them."""


def _flag(name: str, section: str) -> Parameter:
    """Return one of the search options that tfidf_store/options.py declares, as a command's parameter."""
    default, spelling, help = DECLARED[name]
    kind, default, settings = _TYPED_AS.get(name) or (
        SearchOptions.__annotations__[name].__origin__,
        default,
        {},
    )
    annotation: Any = Annotated[kind, option(section, spelling, help, **settings)]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


if TYPE_CHECKING:
    Limit = int
    Meaning = float
    MinScore = float | None
    Ranking = str | None
else:
    Limit = _flag("limit", PAGE).annotation
    Meaning, MinScore, Ranking = (
        _flag(name, MATCHING).annotation for name in ("meaning", "min_score", "ranking")
    )


class Filters(NamedTuple):
    where: Annotated[
        list[str] | None,
        option(
            FILTERS,
            "--where FILTER",
            "Only documents that pass: 'year>=2020', tags~hw, or JSON.",
            autocompletion=completion.keys,
        ),
    ] = None
    folders: Annotated[list[str] | None, option(FILTERS, "--in FOLDER", "Only files under it.")] = None
    types: Annotated[
        list[str] | None, option(FILTERS, "-t --type ENDING", "Only such files: md, or pdf,docx.")
    ] = None
    since: Annotated[
        str | None, option(FILTERS, "--since WHEN", "Only files modified since: 7d, or 2024-01-31.")
    ] = None

    def for_store(self, store: "Store") -> dict[str, Any] | None:
        """Return the filter that holds when all of these do, with a notice of any likely slip in it."""
        conditions = list(map(condition_from, self.where or ()))
        if conditions:
            tell_of_unknown(store.unknown_keys(where={"$and": conditions}))
        if self.folders:
            conditions.append({"$folder": {"$in": list(map(store.file_id, self.folders))}})
            for folder in self.folders:
                if not os.path.isdir(os.path.expanduser(folder)):
                    notice(f"there is no folder {folder}")
        if self.types:
            types = {ending.lower().lstrip("*.") for each in self.types for ending in each.split(",")}
            types = types.union(*(same for same in _SAME_TYPE if same & types))
            conditions.append({"$type": {"$in": sorted(types)}})
        if self.since is not None:
            conditions.append({"$modified": {"$gte": moment_from(self.since)}})
        return {"$and": conditions} if conditions else None


class Matching(dict[str, Any]):
    __signature__ = Signature(
        [_flag(name, MATCHING) for name in MatchOptions.__annotations__ if name != "where"]
    )

    def for_store(self, store: "Store") -> dict[str, Any]:
        """Return the arguments for `search` and its kin."""
        if self["boost"]:
            tell_of_unknown(store.unknown_keys(order_by=self["boost"]))
        return self | {
            "match": "all" if self["match"] else "any",
            "synonyms": synonyms_from(self["synonyms"]),
        }


class Paging(dict[str, Any]):
    __signature__ = Signature([_flag(name, PAGE) for name in PageOptions.__annotations__])

    def for_store(self, store: "Store") -> dict[str, Any]:
        return self | {"order_by": [field_named(store, key) for key in self["order_by"] or ()] or None}


def field_named(store: "Store", key: str) -> str:
    """Let `modified`, `type` and `folder` stand for a file's own fields, whose `$` would need quoting."""
    sign, name = ("-", key[1:]) if key.startswith("-") else ("", key)
    unknown = store.unknown_keys(order_by=name)
    if unknown and name in completion.FILE_FIELDS:
        return f"{sign}${name}"
    tell_of_unknown(unknown)
    return key


def tell_of_unknown(keys: list[str]) -> None:
    for key in keys:
        notice(f"no document has the key {key!r}; `facets` lists the keys")
