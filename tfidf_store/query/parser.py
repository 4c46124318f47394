"""From any typed string to the words that score and the clauses that choose. No string is an error."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError

MAX_QUERY_CHARACTERS = 1_000_000
PREFIX_MARK = "*"

_OPERATORS = frozenset('"“„«*+-')
_PART = re.compile(
    r"""(?: (?<!\S) (?P<sign> [+-] ) (?= [^\s+-] ) )?
        (?: [(\[]{0,3} ["“„«] (?P<phrase> [^"“”„«»]* ) ["”“»] | (?P<chunk> \S+ ) )""",
    re.VERBOSE,
)
_CLOSING_PUNCTUATION = ".,;:!?)]"


Phrase = tuple[str, ...]


class Clause(NamedTuple):
    """Holds for a document that has all these tokens, and each of these phrases."""

    tokens: list[str]
    phrases: list[Phrase]


class Query(NamedTuple):
    """A token that ends with `PREFIX_MARK` stands for any word with that prefix."""

    loose: list[str]
    """Tokens that score wherever they stand, once for each time typed."""
    scored: list[str]
    """The loose tokens, and those of the required phrases."""
    required: Clause | None = None
    excluded: Sequence[Clause] = ()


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
        tokens = analyzer.words(text)
        return Query(tokens, tokens + analyzer.ngrams_of(tokens) if analyzer.ngrams > 1 else tokens)
    optional: list[str] = []
    loose: list[str] = []
    in_phrases: list[str] = []
    ngrams: list[str] = []
    required, excluded = Clause([], []), {}
    for sign, part, ends_in_prefix in parts:
        words, prefix = _split_prefix(part, analyzer) if ends_in_prefix else (analyzer.words(part), [])
        stems = analyzer.stems(words)
        if sign == "-":
            if stems or prefix:
                excluded[*stems, *prefix] = _extended(Clause([], []), stems, prefix, analyzer)
            continue
        if sign:
            _extended(required, stems, prefix, analyzer)
            (in_phrases if len(stems) > 1 else loose).extend(stems)
        else:
            optional += words
            if match == "all":
                required.tokens.extend(prefix)
        loose += prefix
        if analyzer.ngrams > 1:
            ngrams += analyzer.allowed(analyzer.ngrams_of(stems))

    if analyzer.language:
        content = [word for word in optional if word not in analyzer.function_words]
        optional = analyzer.stems(content if content or loose or in_phrases else optional)
    if match == "all":
        # A fixed vocabulary may know a word only as part of an n-gram.
        holders = {
            stem: ngram for ngram in ngrams for stem in ngram.split(" ") if not analyzer.allowed([stem])
        }
        required.tokens.extend(map(holders.get, optional, optional))
    loose += optional
    return Query(
        loose, loose + in_phrases + ngrams, required if required.tokens else None, [*excluded.values()]
    )


def _extended(clause: Clause, stems: list[str], prefix: list[str], analyzer: Analyzer) -> Clause:
    """Make a clause ask for some words in a row, and for a prefix if there is one."""
    if len(stems) > 1:
        # A fixed vocabulary may hold a phrase as one token, and not its words.
        if analyzer.vocabulary and (whole := analyzer.allowed([" ".join(stems)])):
            stems = whole
        else:
            clause.phrases.append(tuple(stems))
    clause.tokens.extend(stems + prefix)
    return clause


def _split_prefix(part: str, analyzer: Analyzer) -> tuple[list[str], list[str]]:
    """Return the words before the last, and the last as a prefix."""
    last = analyzer.last_word(part)
    if last is None:
        return [], []
    return [span.word for span in analyzer.spans(part) if span.start < last.start], [last.word + PREFIX_MARK]
