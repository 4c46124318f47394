"""The shortcut for text without operators: its words are taken in bulk, and only its compounds one by one.

It serves a whole query, or a stretch between operators, and gives what going word by word would. Each word
must stand for one token, which rules out typos, synonyms and some analyzers.
"""

from collections.abc import Sequence
from itertools import filterfalse

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.query.grammar import Text
from tfidf_store.query.tree import MAX_COMPOUNDS, Compound, Node
from tfidf_store.query.words import Interpreter, is_in_name, without_negated_verbs

_PUNCTUATION = ".,;:!?()[]\"'"


def simple_tokens(text: str, analyzer: Analyzer) -> list[str]:
    """Return the text's tokens, or none if it may hold a compound."""
    words, parts = analyzer.spellings_and_parts(text)
    return [] if parts or _may_join_words(text, analyzer) else analyzer.stems(words)


def loose_words(
    text: str, analyzer: Analyzer, dropped: frozenset[str]
) -> tuple[list[str], Sequence[Compound]]:
    """Return the text's tokens and compounds. No tokens means that it must be read word by word."""
    if analyzer.stop_words:
        text = without_negated_verbs(text, analyzer)
    words, parts = analyzer.spellings_and_parts(text)
    if dropped:
        words = list(filterfalse(dropped.__contains__, words))
    if not (parts or _may_join_words(text, analyzer)):
        return analyzer.stems(words), ()

    chunks = [chunk.strip(_PUNCTUATION) for chunk in dict.fromkeys(text.split())]
    unusual = " ".join(filterfalse(analyzer.is_plain, chunks))
    interpreter = Interpreter(analyzer)
    query_words = interpreter.query_words(Text(unusual)) if unusual else []
    if dropped and any(
        each.word.spelling in dropped and is_in_name(each.word, unusual) for each in query_words
    ):
        return [], ()
    compounds: dict[Node, Compound] = {}
    for compound in interpreter.compounds(unusual, query_words):
        compounds.setdefault(compound.intact, compound)
    return analyzer.stems(words + parts), list(compounds.values())[:MAX_COMPOUNDS]


def _may_join_words(text: str, analyzer: Analyzer) -> bool:
    return not analyzer.is_plain(text.lower().rstrip(_PUNCTUATION))
