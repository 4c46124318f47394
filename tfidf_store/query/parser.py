"""From any typed string to a query's tree. No string is an error."""

import re

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError
from tfidf_store.query.tree import Group, Node, Phrase, Prefix, Query

MAX_QUERY_CHARACTERS = 1_000_000
PREFIX_MARK = "*"

_OPERATORS = frozenset('"“„«*+-')
_PART = re.compile(
    r"""(?: (?<!\S) (?P<sign> [+-] ) (?= [^\s+-] ) )?
        (?: [(\[]{0,3} ["“„«] (?P<phrase> [^"“”„«»]* ) ["”“»] | (?P<chunk> \S+ ) )""",
    re.VERBOSE,
)
_CLOSING_PUNCTUATION = ".,;:!?)]"


Part = tuple[str, str, bool]
"""A stretch of the query: its sign ("+", "-" or ""), its text, and whether it ends in a prefix."""


def split_parts(text: str, literal: bool = False) -> list[Part]:
    """Cut a query at its operators. Neighbouring loose words stay together, as they can form n-grams."""
    if not isinstance(text, str):
        raise InvalidInputError(f"the query must be a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InvalidInputError(f"the query is over {MAX_QUERY_CHARACTERS:,} characters; shorten it")
    if literal or _OPERATORS.isdisjoint(text):
        return [("", text, False)]
    parts: list[Part] = []
    loose = []
    for sign, phrase, chunk in _PART.findall(text):
        is_prefix = PREFIX_MARK in chunk and chunk.rstrip(_CLOSING_PUNCTUATION).endswith(PREFIX_MARK)
        if chunk and not (sign or is_prefix):
            loose.append(chunk)
            continue
        if loose:
            parts.append(("", " ".join(loose), False))
            loose = []
        parts.append((sign, chunk, is_prefix) if chunk else (sign or "+", phrase, False))
    return [*parts, ("", " ".join(loose), False)] if loose else parts


def parse(text: str, analyzer: Analyzer, *, match: str = "any", literal: bool = False) -> Query:
    """Return what a query asks of a store that has this analyzer."""
    if not isinstance(match, str) or match not in ("any", "all"):
        raise InvalidInputError(f"unknown match {match!r}; choose 'any' or 'all'")
    parts = split_parts(text, literal)
    if parts[0] == ("", text, False) and match == "any" and not analyzer.language:
        return Query(analyzer.tokens(text))
    optional: list[str] = []
    loose: list[Node] = []
    unshown: list[Node] = []
    required: list[Node] = []
    excluded: list[Node] = []
    ngrams: list[str] = []
    for sign, part, ends_in_prefix in parts:
        words, prefix = _split_prefix(part, analyzer) if ends_in_prefix else (analyzer.spellings(part), [])
        stems = analyzer.stems(words)
        if sign == "-":
            if nodes := _in_a_row(stems, analyzer) + prefix:
                excluded.append(nodes[0] if len(nodes) == 1 else Group("and", tuple(nodes)))
            continue
        if sign:
            required += _in_a_row(stems, analyzer) + prefix
            (unshown if len(stems) > 1 else loose).extend(stems)
        else:
            optional += words
            if match == "all":
                required += prefix
        loose += prefix
        if analyzer.ngrams > 1:
            ngrams += analyzer.allowed(analyzer.ngrams_of(stems))

    if analyzer.language:
        content = [word for word in optional if word not in analyzer.function_words]
        optional = analyzer.stems(content if content or loose or unshown else optional)
    if match == "all":
        # A fixed vocabulary may know a word only as part of an n-gram.
        holders = {
            stem: ngram for ngram in ngrams for stem in ngram.split(" ") if not analyzer.allowed([stem])
        }
        required += map(holders.get, optional, optional)
    loose += optional
    return Query([*loose, *unshown, *ngrams], required, excluded, loose + required)


def _in_a_row(stems: list[str], analyzer: Analyzer) -> list[Node]:
    if len(stems) < 2:
        return [*stems]
    # A fixed vocabulary may hold a phrase as one token, and not its words.
    if analyzer.vocabulary and (whole := analyzer.allowed([" ".join(stems)])):
        return [*whole]
    return [Phrase(tuple(stems))]


def _split_prefix(part: str, analyzer: Analyzer) -> tuple[list[str], list[Node]]:
    """Return the words before the last, and the last as a prefix."""
    last = analyzer.last_word(part)
    if last is None:
        return [], []
    return [word.spelling for word in analyzer.words(part) if word.start < last.start], [
        Prefix(last.spelling)
    ]
