"""From any typed string to a query's tree. No string is a syntax error.

1. grammar.py finds the operators, and gives items: stretches of words, each with its sign and field.
2. words.py says which nodes of tree.py a word stands for.
3. clauses.py goes through the items, and decides what scores, what is required and what is excluded.

A new operator gets its spelling in the first, and its meaning in the second if it changes a word, or else
in the third. The one shortcut is plain.py, for text without operators.
"""

import re

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.errors import InvalidInputError
from tfidf_store.options import MatchOptions
from tfidf_store.query import grammar
from tfidf_store.query.clauses import query_of
from tfidf_store.query.plain import loose_words
from tfidf_store.query.tree import Query
from tfidf_store.query.words import Interpreter

MAX_QUERY_CHARACTERS = 1_000_000

_IN_CAPITALS = re.compile(
    r"""[^\Wa-z0-9_] (?<! \w. )  # A word's first letter, which lets the search skip to it.
    (?: [^\Wa-z]++ \b | (?<= \w[ ][A-HJ-Z] ) \b | (?<= [A-Z] ) [a-z]++ (?: [ ][A-Z][a-z]++ )+ )""",
    re.VERBOSE,
)
"""Such as `IT`, the letter in `vitamin A`, or `Will Smith`. "I" and a first capital do not count."""


def parse(text: str, analyzer: Analyzer, options: MatchOptions, drops_function_words: bool = False) -> Query:
    """Return what a query asks of a store that has this analyzer."""
    match, literal, prefix = options["match"], options["literal"], options["prefix"]
    typos, synonyms = options["typos"], options["synonyms"]
    if not isinstance(match, str) or match not in ("any", "all"):
        raise InvalidInputError(f"unknown match {match!r}; choose 'any' or 'all'")
    check_text(text)
    needs_all, function_words = match == "all", analyzer.function_words
    if drops_function_words:
        function_words = analyzer.usual_function_words
        if not text[1:].islower() and (capitals := _IN_CAPITALS.findall(text)):
            function_words -= set(
                analyzer.spellings(" ".join(each for each in capitals if each[0].isupper()))
            )
    may_take_shortcut = analyzer.has_one_token_per_word and not typos and synonyms is None
    if may_take_shortcut and not prefix and (literal or not grammar.may_have_operator(text)):
        tokens, compounds = loose_words(text, analyzer, function_words)
        if tokens and not (needs_all and compounds):
            return Query(tokens, tokens if needs_all else (), (), None, compounds)

    items = [grammar.Item(grammar.Text(text))] if literal else grammar.read(text, analyzer)
    if prefix and items and not text[-1:].isspace():
        items[-1] = grammar.unfinished(items[-1])
    interpreter = Interpreter(analyzer, typos, synonyms)
    return query_of(items, interpreter, needs_all, function_words, may_take_shortcut)


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InvalidInputError(f"the query must be a string, not {type(text).__name__}")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InvalidInputError(f"the query is over {MAX_QUERY_CHARACTERS:,} characters; shorten it")
