"""Text without operators. Its words are taken in bulk, and only its compounds one by one."""

import re
from itertools import filterfalse

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.query.tree import MAX_COMPOUNDS, Compound, Node, Query

_PUNCTUATION = ".,;:!?()[]\"'"
_NAME = re.compile(r"(?<![^\W_])[^\W_]++(?:[._@/:\\][^\W_]++)++")
_NEGATED_VERB = r"(?<!\w)\w++(?<=[nN])['’][tT](?![\w*~])"


def prose_query(text: str, analyzer: Analyzer, needs_all: bool) -> Query | None:
    """Return what the full grammar would, or None if that is needed. Each word must have one token."""
    unusual, dropped = unusual_chunks(text, analyzer), analyzer.function_words
    if needs_all and unusual:
        return None
    tokens = prose_tokens(text, analyzer, dropped, bool(unusual))
    if dropped and not tokens:
        tokens = prose_tokens(text, analyzer, frozenset(), False)
    return Query(
        tokens, tokens if needs_all else (), (), None, compounds_in(unusual, analyzer) if unusual else ()
    )


def prose_tokens(text: str, analyzer: Analyzer, dropped: frozenset[str], may_have_names: bool) -> list[str]:
    """Return the tokens of the words, and then of their parts. A dropped word stays only inside a name."""
    words, parts = analyzer.spellings_and_parts(without_negated_verbs(text, analyzer))
    if dropped:
        in_names = analyzer.spellings(" ".join(_NAME.findall(text))) if may_have_names else []
        words = [*filterfalse(dropped.__contains__, words), *filter(dropped.__contains__, in_names)]
    return analyzer.stems(words + parts)


def without_negated_verbs(text: str, analyzer: Analyzer) -> str:
    """Where stop words leave nothing of "don't", they would leave "won" of "won't", which is another word."""
    stop_words = analyzer.stop_words
    if stop_words and ("'" in text or "’" in text) and "don" in stop_words and "t" in stop_words:
        return re.sub(_NEGATED_VERB, " ", text)
    return text


def unusual_chunks(text: str, analyzer: Analyzer) -> list[str]:
    """Return the distinct stretches between spaces that may hold a compound."""
    chunks = [chunk.strip(_PUNCTUATION) for chunk in dict.fromkeys(text.split())]
    return list(filterfalse(analyzer.is_plain, chunks))


def compounds_in(chunks: list[str], analyzer: Analyzer) -> list[Compound]:
    from tfidf_store.query.syntax import Text
    from tfidf_store.query.words import Interpreter

    interpreter = Interpreter(analyzer, False, None)
    found: dict[Node, Compound] = {}
    for start in range(0, len(chunks), MAX_COMPOUNDS):
        text = " ".join(chunks[start : start + MAX_COMPOUNDS])
        for compound in interpreter.compounds(text, interpreter.meanings(Text(text, 0))):
            found.setdefault(compound.intact, compound)
            if len(found) == MAX_COMPOUNDS:
                return list(found.values())
    return list(found.values())
