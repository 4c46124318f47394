"""From any typed string to the words that score and the clauses that choose. No string is an error."""

import re
from typing import NamedTuple

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError

MAX_QUERY_CHARACTERS = 1_000_000
PREFIX_MARK = "*"

_HAS_OPERATOR = re.compile(r'["“„«*+-]')
_PART = re.compile(
    r"""(?: (?<!\S) (?P<sign> [+-] ) (?= [^\s+-] ) )?
        (?: [(\[]{0,3} ["“„«] (?P<phrase> [^"“”„«»]* ) ["”“»] | (?P<chunk> \S+ ) )""",
    re.VERBOSE,
)
_CLOSING_PUNCTUATION = ".,;:!?)]"


class Clause(NamedTuple):
    """Holds for a document that has these tokens in a row, and a word with the prefix if there is one."""

    phrase: tuple[str, ...]
    prefix: str | None = None


class Query(NamedTuple):
    loose: list[str]
    """Tokens that score wherever they stand, once for each time typed. A prefix ends with `PREFIX_MARK`."""
    required: list[Clause]
    excluded: list[Clause]
    scored: list[str]
    """The loose tokens, and those of the required phrases."""


Part = tuple[str, str, int, bool]
"""A stretch of the query: its sign ("+", "-" or ""), text and start, and whether it ends in a prefix."""


def split_parts(text: str, literal: bool = False) -> list[Part]:
    """Cut a query at its operators. Neighbouring loose words stay together, as they can form n-grams."""
    if not isinstance(text, str):
        raise InvalidInputError(f"the query must be a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InvalidInputError(f"the query is over {MAX_QUERY_CHARACTERS:,} characters; shorten it")
    if literal or not _HAS_OPERATOR.search(text):
        return [("", text, 0, False)]
    parts: list[Part] = []
    loose_start = 0
    for match in _PART.finditer(text):
        sign, phrase, chunk = match.groups()
        if phrase is not None:
            part = (sign or "+", phrase, match.start("phrase"), False)
        elif (is_prefix := chunk.rstrip(_CLOSING_PUNCTUATION).endswith(PREFIX_MARK)) or sign:
            part = (sign or "", chunk, match.start("chunk"), is_prefix)
        else:
            continue
        if loose := text[loose_start : match.start()].rstrip():
            parts.append(("", loose, loose_start, False))
        parts.append(part)
        loose_start = match.end()
    if loose_start < len(text):
        parts.append(("", text[loose_start:], loose_start, False))
    return parts


def parse(text: str, analyzer: Analyzer, *, match: str = "any", literal: bool = False) -> Query:
    """Return what a query asks of a store that has this analyzer."""
    if not isinstance(match, str) or match not in ("any", "all"):
        raise InvalidInputError(f"unknown match {match!r}; choose 'any' or 'all'")
    parts = split_parts(text, literal)
    if parts[0] == ("", text, 0, False) and match == "any" and not analyzer.language:
        tokens = analyzer.words(text)
        return Query(tokens, [], [], tokens + analyzer.ngrams_of(tokens) if analyzer.ngrams > 1 else tokens)
    optional: list[str] = []
    loose: list[str] = []
    in_phrases: list[str] = []
    required: list[Clause] = []
    excluded: list[Clause] = []
    ngrams: list[str] = []
    for sign, part, _, ends_in_prefix in parts:
        words, prefix = _split_prefix(part, analyzer) if ends_in_prefix else (analyzer.words(part), None)
        stems = analyzer.stems(words)
        if not stems and not prefix:
            continue
        if sign:
            (excluded if sign == "-" else required).append(Clause(_phrase(stems, analyzer), prefix))
        if sign == "-":
            continue
        if sign:
            (in_phrases if len(stems) > 1 else loose).extend(stems)
        else:
            optional += words
        if prefix:
            loose.append(prefix)
            if match == "all" and not sign:
                required.append(Clause((), prefix))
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
        required += [Clause((holders.get(token, token),)) for token in optional]
    loose += optional
    return Query(
        loose, list(dict.fromkeys(required)), list(dict.fromkeys(excluded)), loose + in_phrases + ngrams
    )


def _phrase(stems: list[str], analyzer: Analyzer) -> tuple[str, ...]:
    """A fixed vocabulary may hold a phrase as one token, and not its words."""
    return tuple((analyzer.vocabulary and analyzer.allowed([" ".join(stems)])) or stems)


def _split_prefix(part: str, analyzer: Analyzer) -> tuple[list[str], str | None]:
    """Return the words before the last, and the last as a prefix."""
    last = analyzer.last_word(part)
    if last is None:
        return [], None
    return [span.word for span in analyzer.spans(part) if span.start < last.start], last.word + PREFIX_MARK
