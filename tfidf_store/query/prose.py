"""Text without operators. Its words are taken in bulk, and only its compounds one by one."""

import re
from itertools import filterfalse

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.query.tree import MAX_COMPOUNDS, Compound, Node, Query

_PUNCTUATION = ".,;:!?()[]\"'"
_NAME = re.compile(r"(?<![^\W_])[^\W_]++(?:[._@/:\\][^\W_]++)++")


def prose_query(text: str, analyzer: Analyzer, needs_all: bool) -> Query | None:
    """Return what the full grammar would, or None if that is needed. Each word must have one token."""
    (words, parts), dropped = analyzer.spellings_and_parts(text), analyzer.function_words
    chunks = [chunk.strip(_PUNCTUATION) for chunk in dict.fromkeys(text.split())]
    unusual = list(filterfalse(analyzer.is_plain, chunks))
    if needs_all and unusual:
        return None
    if dropped:
        in_names = analyzer.spellings(" ".join(_NAME.findall(text))) if unusual else []
        words = [*filterfalse(dropped.__contains__, words), *filter(dropped.__contains__, in_names)] or words
    tokens = analyzer.stems(words + parts)
    return Query(
        tokens, tokens if needs_all else (), (), None, _compounds(unusual, analyzer) if unusual else ()
    )


def _compounds(chunks: list[str], analyzer: Analyzer) -> list[Compound]:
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
