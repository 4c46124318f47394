"""A query's operators, apart from its words. What makes no sense as an operator is text, never an error."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError
from tfidf_store.query.tree import MAX_SLOP, TEXT_FIELD

MAX_DEPTH = 20
"""How deeply the parentheses of a query with operators may nest."""
PREFIX_MARK, TYPO_MARK = "*", "~"

_CLOSING_PUNCTUATION = ".,;:!?)]"
_LEXEME = r"""
      (?P<symbol> (?: AND | OR | NOT ) (?= [\s("“„«] ) | \) )
    | (?: (?<! [^\s(] ) (?P<sign> [+-] ) (?= [^\s+-] ) )?
      (?: (?P<field> FIELDS ) : )?
      (?: (?P<opening> \( ) (?! - [^\s()]*+ \) )  # "(-r)" is an aside.
        | \[{0,3} ["“„«] (?P<phrase> [^"“”„«»]*+ ) ["”“»] (?: ~ (?= [0-9] ) 0* (?P<slop> [0-9]+ ) )?
        | (?P<chunk> (?: [^\s()]++ | \( [^\s()]*+ \) )++ ) )
      # No operator reaches the words between an operand and a further word, so they are taken as one.
      (?(opening) | (?P<run> (?: \s++ WORD (?= \s++ WORD ) )*+ ) )
""".replace("WORD", r"(?! AND | OR | NOT ) \w [^\s():*~]*+ (?! \S )")

may_have_operator = re.compile(
    r"""" | “ | „ | « | \* | ~ | AND\b | OR\b | NOT\b | :\S | \+ (?<! [^\s(]. ) | - (?<! [^\s(]. ) \S""",
    re.VERBOSE,
).search
"""It must find every operator of `_LEXEME`. Each choice begins with a letter or sign, for a quick scan."""


class Text(NamedTuple):
    """A stretch of the query that holds no operator."""

    text: str
    start: int = 0
    mark: str = ""
    """The star or tilde after it, which is no part of the text."""
    is_quoted: bool = False
    slop: int | None = None


class Series(NamedTuple):
    """Items with AND or OR between them, or else side by side."""

    operator: str
    items: list["Item"]


class Item(NamedTuple):
    body: Text | Series
    sign: str = ""
    field: str | None = None


Lexeme = tuple[str, Item]
"""A symbol ("(", ")", "AND", "OR", "NOT", or "" for words), and what it is if taken as text."""


def read(text: str, analyzer: Analyzer) -> list[Item]:
    """Return the items that stand side by side in a query. NOT binds most tightly, then AND, then OR."""
    lexemes: list[Lexeme] = []
    for found in _pattern(tuple(analyzer.fields or ())).finditer(text):
        lexemes += _lexemes(found)
    items = [item for symbol, item in lexemes if not symbol]
    return items if len(items) == len(lexemes) else _side_by_side(_last_first(_balanced(lexemes)))


def texts(items: list[Item]) -> Iterator[Text]:
    """Yield the stretches of words in order, but for those that are excluded."""
    for body, sign, _ in items:
        if sign != "-":
            yield from [body] if isinstance(body, Text) else texts(body.items)


def unfinished(item: Item) -> Item:
    """Return the item as if a star followed it. A closed phrase or group, or an exclusion, is finished."""
    body = item.body
    if item.sign == "-":
        return item
    if isinstance(body, Text):
        return item if body.mark or body.is_quoted else item._replace(body=body._replace(mark=PREFIX_MARK))
    if not body.operator:
        return item
    return item._replace(body=Series(body.operator, [*body.items[:-1], unfinished(body.items[-1])]))


def with_runs_joined(items: list[Item]) -> Iterator[Item]:
    """Make one text of neighbouring loose words, as they can form n-grams or have a synonym together."""
    run: list[str] = []
    for item in _without_asides(items):
        body, sign, field = item
        if isinstance(body, Text) and not (sign or field or body.is_quoted):
            run.append(body.text)
            if body.mark:
                yield Item(Text(" ".join(run), mark=body.mark))
                run = []
            continue
        if run:
            yield Item(Text(" ".join(run)))
            run = []
        yield item
    if run:
        yield Item(Text(" ".join(run)))


def _without_asides(items: list[Item]) -> Iterator[Item]:
    """Open the parentheses that nothing applies to, and that confine no exclusion."""
    for item in items:
        body, sign, field = item
        if isinstance(body, Text) or body.operator or sign or field or any(i.sign == "-" for i in body.items):
            yield item
        else:
            yield from _without_asides(body.items)


@lru_cache(maxsize=16)
def _pattern(fields: tuple[str, ...]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, ("title", TEXT_FIELD, *fields)))
    return re.compile(_LEXEME.replace("FIELDS", names), re.VERBOSE)


def _lexemes(found: re.Match[str]) -> list[Lexeme]:
    symbol, sign, field, opening, phrase, slop, chunk, run = found.groups("")
    if chunk:
        bare = chunk.rstrip(_CLOSING_PUNCTUATION)
        mark = bare[-1] if bare.endswith((PREFIX_MARK, TYPO_MARK)) else ""
        body = Text(bare[:-1] if mark else chunk, found.start("chunk"), mark)
    elif symbol or opening:
        body = Text(symbol, found.start())
    else:
        body = Text(phrase, found.start("phrase"), "", True, min(int(slop[:9]), MAX_SLOP) if slop else None)
    lexeme = symbol or opening, Item(body, sign, field or None)
    return [lexeme, ("", Item(Text(run, found.start("run"))))] if run else [lexeme]


def _balanced(lexemes: list[Lexeme]) -> list[Lexeme]:
    """Leave out the parentheses that have no partner, and those too deep if no operator gives them a role."""
    opened: list[int] = []
    paired: set[int] = set()
    for place, (symbol, _) in enumerate(lexemes):
        if symbol == "(":
            opened.append(place)
        elif symbol == ")" and opened:
            paired.update((opened.pop(), place))
    has_operator = any(symbol.isalpha() or item.sign or item.field for symbol, item in lexemes)
    kept, depth = [], 0
    for place, (symbol, item) in enumerate(lexemes):
        if place in paired:
            depth += symbol == "("
            if depth <= MAX_DEPTH:
                kept.append((symbol, item))
            elif has_operator:
                raise InvalidInputError(f"the query nests parentheses over {MAX_DEPTH} deep; simplify it")
            depth -= symbol == ")"
        elif symbol not in ("(", ")"):
            kept.append((symbol, item))
    return kept


def _last_first(lexemes: list[Lexeme]) -> list[Lexeme]:
    """Return the lexemes as a stack with a ")" at its bottom. An operator that lacks an operand is a word."""
    stack = [(")", Item(Text("")))]
    while lexemes:
        symbol, item = lexemes.pop()
        if symbol.isalpha():
            has_left = symbol == "NOT" or (lexemes and lexemes[-1][0] in ("", ")"))
            symbol = symbol if has_left and stack[-1][0] in ("", "(", "NOT") else ""
        stack.append((symbol, item))
    return stack


def _side_by_side(stack: list[Lexeme]) -> list[Item]:
    items = []
    while stack[-1][0] != ")":
        items.append(_joined_by("OR", stack))
    stack.pop()
    return items


def _joined_by(operator: str, stack: list[Lexeme]) -> Item:
    items = []
    while True:
        items.append(_joined_by("AND", stack) if operator == "OR" else _operand(stack))
        if stack[-1][0] != operator:
            return Item(Series(operator, items)) if len(items) > 1 else items[0]
        stack.pop()


def _operand(stack: list[Lexeme]) -> Item:
    is_negated = False
    symbol, item = stack.pop()
    while symbol == "NOT":
        is_negated = not is_negated
        symbol, item = stack.pop()
    if symbol == "(":
        item = item._replace(body=Series("", _side_by_side(stack)))
    return item._replace(sign="+" if item.sign == "-" else "-") if is_negated else item
