"""Completions and respellings, drawn from the words of live documents that pass the filter."""

import heapq
from collections.abc import Iterator

import numpy as np

from tfidf_store.analysis.analyzer import Analyzer
from tfidf_store.analysis.words import Span
from tfidf_store.arrays import Ints, bounds_of, sizes_of
from tfidf_store.index.reading import postings_of
from tfidf_store.index.terms import live_words
from tfidf_store.query.parser import split_parts
from tfidf_store.search.searcher import Searcher
from tfidf_store.search.selection import Selection

MAX_RESPELLED_WORDS = 20
_SHORTEST = 3
_SHORTEST_FOR_TWO_EDITS = 6


def complete(searcher: Searcher, prefix: str, limit: int, selection: Selection) -> list[str]:
    """Return the commonest words that begin as the last word of `prefix` does."""
    [(_, text, _)] = split_parts(prefix, literal=True)
    last = searcher.analyzer.last_word(text)
    found = live_words(searcher.index, last.word) if last else []
    dfs = _frequencies(searcher, [number for _, number in found], selection)
    ranked = ((-df, word) for (word, _), df in zip(found, dfs, strict=True) if df)
    return [word for _, word in heapq.nsmallest(limit, ranked)]


def suggest(searcher: Searcher, text: str, selection: Selection) -> str | None:
    """Return the query with each unknown word replaced by the nearest, then commonest, known one."""
    analyzer, index = searcher.analyzer, searcher.index
    spans = [span for span in _typed_words(text, analyzer) if _can_be_misspelt(span.word)]
    words = [
        word for word in dict.fromkeys(word for word, _, _ in spans) if word not in analyzer.function_words
    ]
    numbers = index.vocabulary.numbers(index.sql, analyzer.stems(words))
    settled = [number for number in numbers if number is not None]
    known = {
        number for number, df in zip(settled, _frequencies(searcher, settled, selection), strict=True) if df
    }
    unknown = [word for word, number in zip(words, numbers, strict=True) if number not in known]
    respelt = _nearest(searcher, unknown[:MAX_RESPELLED_WORDS], selection) if unknown else {}
    pieces, done = [], 0
    for word, start, end in spans:
        if word in respelt and start >= done:
            pieces += [text[done:start], respelt[word]]
            done = end
    return "".join(pieces) + text[done:] if respelt else None


def _typed_words(text: str, analyzer: Analyzer) -> Iterator[Span]:
    """Yield the query's words, but for prefixes and those that it excludes."""
    done = 0
    for sign, part, ends_in_prefix in split_parts(text):
        for chunk in part.split():
            start = text.index(chunk, done)
            done = start + len(chunk)
            for word, begin, end in (
                () if sign == "-" else analyzer.spans(chunk)[: -1 if ends_in_prefix else None]
            ):
                yield Span(word, start + begin, start + end)


def _can_be_misspelt(word: str) -> bool:
    return len(word) >= _SHORTEST and not word.isdigit()


def _nearest(searcher: Searcher, words: list[str], selection: Selection) -> dict[str, str]:
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    index, mark = searcher.index, searcher.analyzer.word_mark
    names, numbers = index.vocabulary.words(index.sql)
    nearest = {}
    for word in words:
        most_edits = 1 if len(word) < _SHORTEST_FOR_TWO_EDITS else 2
        close = extract(mark + word, names, scorer=OSA.distance, score_cutoff=most_edits, limit=None)
        close = [found for found in close if found[0].startswith(mark)]
        dfs = _frequencies(searcher, [numbers[place] for _, _, place in close], selection)
        if ranked := [(edits, -df, name) for (name, edits, _), df in zip(close, dfs, strict=True) if df]:
            nearest[word] = min(ranked)[2].removeprefix(mark)
    return nearest


def _frequencies(searcher: Searcher, tokens: list[int], selection: Selection) -> list[int]:
    """Return how many of the selected documents have each token."""
    index = searcher.index
    dfs: Ints = index.df
    if selection.mask is not None and tokens:
        dfs, allowed = np.zeros(len(index.df), np.int64), selection.mask & index.is_live
        for part in postings_of(index, list(set(tokens))):
            np.add.at(dfs, part.tokens, sizes_of(bounds_of(allowed.take(part.slots))[part.bounds]))
    listed: list[int] = dfs[tokens].tolist()
    return listed
