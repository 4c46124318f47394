"""From any typed string to a query's tree. No string is a syntax error.

The commonest shapes of query are read here, in a few steps. The full grammar would give the same trees.
"""

import re

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError
from tfidf_store.query.prose import prose_query
from tfidf_store.query.tree import MAX_SLOP, InField, Phrase, Query

MAX_QUERY_CHARACTERS = 1_000_000

_SMALL_LETTERS = re.compile(r"[a-z0-9 ]*+").fullmatch
_ANY_OPERATOR = re.compile(
    r"""["“„«*~] | (?:AND|OR|NOT) [\s("“„«] | [+-] (?<! [^\s(]. ) [^\s+-] | title: | text:""", re.VERBOSE
).search
_ONE_PHRASE = re.compile(r'(?:(title):)?"([a-z0-9 ]++)"(?:~([0-9]{1,2}))?').fullmatch
_ONE_IN_TITLE = re.compile(r"title:([a-z0-9]++)").fullmatch
_REQUIRED_WORDS = re.compile(r"(?:\+[a-z0-9]++(?: ++|\Z))++").fullmatch


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InvalidInputError(f"the query must be a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InvalidInputError(f"the query is over {MAX_QUERY_CHARACTERS:,} characters; shorten it")


def parse(
    text: str,
    analyzer: Analyzer,
    match: str = "any",
    literal: bool = False,
    prefix: bool = False,
    typos: bool = False,
    synonyms: object = None,
) -> Query:
    """Return what a query asks of a store that has this analyzer."""
    if not isinstance(match, str) or match not in ("any", "all"):
        raise InvalidInputError(f"unknown match {match!r}; choose 'any' or 'all'")
    if type(text) is not str or len(text) > MAX_QUERY_CHARACTERS:
        check_text(text)
    if analyzer.has_one_token_per_word and synonyms is None and not (prefix or typos):
        if _SMALL_LETTERS(text) and not analyzer.language:
            tokens = analyzer.tokens(text)
            return Query(tokens, tokens if match == "all" else ())
        query = None if literal else _with_one_operator(text, analyzer)
        if not query and (literal or not (_ANY_OPERATOR(text) or (analyzer.fields and ":" in text))):
            query = prose_query(text, analyzer, match == "all")
        if query:
            return query
    from tfidf_store.query.clauses import query_of

    return query_of(text, analyzer, match == "all", literal, prefix, typos, synonyms)


def _with_one_operator(text: str, analyzer: Analyzer) -> Query | None:
    if found := _ONE_PHRASE(text):
        field, words, slop = found.groups()
        if len(tokens := analyzer.tokens(words)) < 2:
            return None
        phrase = Phrase(tuple(tokens), slop and min(int(slop), MAX_SLOP))  # type: ignore[arg-type]
        if field:
            scored, required = [InField(token, field) for token in tokens], [InField(phrase, field)]
            return Query(scored, required, (), None if slop else required)
        return Query(tokens, (phrase,), (), None if slop else (phrase,))
    if _REQUIRED_WORDS(text):
        tokens = analyzer.tokens(text.replace("+", ""))
        return Query(tokens, tokens)
    if found := _ONE_IN_TITLE(text):
        return Query([InField(token, "title") for token in analyzer.tokens(found[1])])
    return None
