"""From any typed string to the words that score and the clauses that choose. No string is an error."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError

MAX_QUERY_CHARACTERS = 1_000_000
PREFIX_MARK = "*"

_HAS_OPERATOR = re.compile(r'["“„«*]|(?<!\S)[+-]')
_PART = re.compile(
    r"""(?<!\S) (?P<sign> [+-] (?![+-]) )?
        (?: [(\[]* ["“„«] (?P<phrase> [^"“”„«»]* ) ["”“»] | (?P<chunk> \S+ ) )
      | (?P<rest> \S+ )""",
    re.VERBOSE,
)
_CLOSING_PUNCTUATION = ".,;:!?)]"


class Clause(NamedTuple):
    """Holds for a document that has these tokens in a row, and a word with the prefix if there is one."""

    phrase: list[str]
    prefix: str | None = None


class Query(NamedTuple):
    loose: list[str]
    """Tokens that score wherever they stand, once for each time typed. A prefix ends with `PREFIX_MARK`."""
    required: list[Clause]
    excluded: list[Clause]
    scored: list[str]
    """The loose tokens, and those of the required phrases."""


class Part(NamedTuple):
    """A stretch of the query: `sign` is "+", "-" or "", and a phrase is required unless excluded."""

    sign: str
    text: str
    start: int
    ends_in_prefix: bool = False


def split_parts(text: str, literal: bool = False) -> Iterator[Part]:
    """Cut a query at its operators. Neighbouring loose words stay together, as they can form n-grams."""
    if not isinstance(text, str):
        raise InvalidInputError(f"the query must be a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InvalidInputError(f"the query is over {MAX_QUERY_CHARACTERS:,} characters; shorten it")
    loose_start = 0
    for match in () if literal or not _HAS_OPERATOR.search(text) else _PART.finditer(text):
        sign, phrase, chunk, _ = match.groups()
        starred = chunk.rstrip(_CLOSING_PUNCTUATION) if chunk else ""
        if phrase is not None:
            part = Part(sign or "+", phrase, match.start("phrase"))
        elif sign or starred.endswith(PREFIX_MARK):
            part = Part(sign or "", chunk, match.start("chunk"), starred.endswith(PREFIX_MARK))
        else:
            continue
        if match.start() > loose_start + 1 or text[loose_start : match.start()].strip():
            yield Part("", text[loose_start : match.start()], loose_start)
        yield part
        loose_start = match.end()
    if loose_start < len(text):
        yield Part("", text[loose_start:], loose_start)


def parse(text: str, analyzer: Analyzer, *, match: str = "any", literal: bool = False) -> Query:
    """Return what a query asks of a store that has this analyzer."""
    if match not in ("any", "all"):
        raise InvalidInputError(f"unknown match {match!r}; choose 'any' or 'all'")
    optional: list[str] = []
    loose: list[str] = []
    in_phrases: list[str] = []
    required: list[Clause] = []
    excluded: list[Clause] = []
    ngrams: list[str] = []
    for sign, part, _, ends_in_prefix in split_parts(text, literal):
        words = analyzer.words(part)
        prefix = _take_prefix(part, words, analyzer) if ends_in_prefix else None
        stems = analyzer.stems(words)
        if not stems and not prefix:
            continue
        if sign == "-":
            excluded.append(Clause(stems, prefix))
            continue
        if sign:
            required.append(Clause(stems, prefix))
            (in_phrases if len(stems) > 1 else loose).extend(stems)
        else:
            optional += words
        if prefix:
            loose.append(prefix)
            if match == "all" and not sign:
                required.append(Clause([], prefix))
        if analyzer.ngrams > 1:
            ngrams += analyzer.ngrams_of(stems)

    if analyzer.language:
        content = [word for word in optional if word not in analyzer.function_words]
        optional = analyzer.stems(content if content or loose or in_phrases else optional)
    if match == "all":
        required += [Clause([token]) for token in optional]
    loose += optional
    return Query(loose, required, excluded, loose + in_phrases + ngrams)


def _take_prefix(part: str, words: list[str], analyzer: Analyzer) -> str | None:
    """Take the last word off as a prefix. A stop word is none of `words`, yet it can begin other words."""
    typed = analyzer.words_and_stop_words(part)
    if not typed:
        return None
    if words[-1:] == typed[-1:]:
        words.pop()
    return typed[-1] + PREFIX_MARK
