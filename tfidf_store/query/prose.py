"""Text without operators. Its words are taken in bulk, and only its compounds one by one."""

import re
from itertools import filterfalse, groupby

from tfidf_store.analysis.analyzer import Analyzer, Word
from tfidf_store.query.tree import MAX_COMPOUNDS, Compound, Node, Query

_PUNCTUATION = ".,;:!?()[]\"'"
_CODE_JOINER = re.compile(r"[._@/:\\]")
_NEGATED_VERB = r"(?<!\w)\w++(?<=[nN])['’][tT](?![\w*~])"


def prose_query(text: str, analyzer: Analyzer, needs_all: bool) -> Query | None:
    """Return what the full grammar would, or None if that is needed. Each word must have one token."""
    text = without_negated_verbs(text, analyzer)
    unusual, dropped = unusual_chunks(text, analyzer), analyzer.function_words
    if needs_all and unusual:
        return None
    tokens = prose_tokens(text, analyzer, dropped, unusual)
    if dropped and not tokens:
        tokens = prose_tokens(text, analyzer, frozenset(), unusual)
    return Query(
        tokens, tokens if needs_all else (), (), None, compounds_in(unusual, analyzer) if unusual else ()
    )


def prose_tokens(text: str, analyzer: Analyzer, dropped: frozenset[str], unusual: list[str]) -> list[str]:
    """Return the tokens of the words, and then of their parts. A dropped word stays only inside a name."""
    words: list[str] = []
    parts: list[str] = []
    names = _possible_names(unusual, dropped, analyzer) if dropped and unusual else None
    for has_names, stretch in _cut_around(names, text) if names else [(False, text)]:
        spellings, own_parts = analyzer.spellings_and_parts(stretch)
        parts += own_parts
        if has_names:
            typed = analyzer.words(stretch)
            words += [
                each.spelling for each in typed if each.spelling not in dropped or is_in_name(each, stretch)
            ]
        else:
            words += filterfalse(dropped.__contains__, spellings) if dropped else spellings
    return analyzer.stems(words + parts)


def is_in_name(word: Word, text: str) -> bool:
    """Tell whether a word is part of a name such as `a.out`, or is one, such as `whereAs`."""
    follows_joiner = word.is_joined and _CODE_JOINER.match(text, word.start - 1)
    begins_name = _CODE_JOINER.match(text, word.end) and text[word.end + 1 : word.end + 2].isalnum()
    return bool(follows_joiner or begins_name or word.extras)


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


def _possible_names(chunks: list[str], dropped: frozenset[str], analyzer: Analyzer) -> set[str]:
    """Return the chunks in which a dropped word may be part of a name."""
    return {
        chunk
        for chunk in chunks
        if (_CODE_JOINER.search(chunk) or not chunk.islower())
        and not dropped.isdisjoint(analyzer.spellings(chunk))
    }


def _cut_around(chunks: set[str], text: str) -> list[tuple[bool, str]]:
    """Return the text's stretches in order, each with whether it is made of these chunks."""
    groups = groupby(text.split(), lambda chunk: chunk.strip(_PUNCTUATION) in chunks)
    return [(is_listed, " ".join(group)) for is_listed, group in groups]
