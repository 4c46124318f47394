"""Completions and respellings, drawn from the words of live documents that pass the filter."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator

from tfidf_store.analysis.analyzer import Analyzer, Word
from tfidf_store.analysis.unscored_tokens import NAME_FIELD, field_token
from tfidf_store.index import term_dictionary
from tfidf_store.index.context import Context
from tfidf_store.kernel import decode_list
from tfidf_store.query import grammar
from tfidf_store.query.parser import check_text
from tfidf_store.query.words import start_of
from tfidf_store.rankings import RankingChoice, Relevance
from tfidf_store.search.forms import forms_of
from tfidf_store.search.selection import Selection
from tfidf_store.search.spelling.near_words import near
from tfidf_store.search.spelling.written_words import as_written

MAX_RESPELLED_WORDS = 20
_SHORTEST = 3
_SHORTEST_FOR_TWO_EDITS = 6


def complete(context: Context, prefix: str, limit: int, selection: Selection | None) -> list[str]:
    """Return the commonest words that begin as the last word of `prefix` does."""
    check_text(prefix)
    return as_written(context, _completions(context, prefix, limit, selection), selection)


def suggest(
    context: Context,
    text: str,
    selection: Selection | None,
    literal: bool = False,
    prefix: bool = False,
    ranking: RankingChoice = None,
) -> str | None:
    """Return the query with each unknown word replaced by the nearest, then commonest, known one."""
    check_text(text)
    analyzer = context.snapshot.settings.analyzer
    spellings = [each for each in dict.fromkeys(analyzer.spellings(text)) if _can_be_misspelt(each, analyzer)]
    stems = [analyzer.word_mark + each for each in spellings] if analyzer.chars else analyzer.stems(spellings)
    tokens = dict(zip(spellings, stems, strict=True))
    if not (unknown := _unknown(context, tokens, selection)):
        return None
    has_operators = not literal and grammar.may_have_operator(text)
    words = _typed_words(text, analyzer) if has_operators else analyzer.words(text)
    typed = [word for word in words if word.spelling in tokens]
    unknown = list(filter(set(unknown).__contains__, dict.fromkeys(word.spelling for word in typed)))
    in_names = {spelling: field_token(NAME_FIELD, tokens[spelling]) for spelling in unknown}
    unknown = _unknown(context, in_names, selection)
    if isinstance(context.snapshot.settings.chosen(ranking), Relevance) and not analyzer.word_mark:
        unknown = [word for word in unknown[:MAX_RESPELLED_WORDS] if not _has_form(context, word, selection)]
    is_unfinished = prefix and unknown and typed[-1].end == len(text) and typed[-1].spelling in unknown
    if is_unfinished and _completions(context, text, 1, selection):
        unknown.remove(typed[-1].spelling)
    respelt = {spelling: _nearest(context, spelling, selection) for spelling in unknown[:MAX_RESPELLED_WORDS]}
    pieces, done = [], 0
    for word in typed:
        if (better := respelt.get(word.spelling)) and word.start >= done:
            pieces += [text[done : word.start], better]
            done = word.end
    return "".join(pieces) + text[done:] if pieces else None


def _completions(context: Context, prefix: str, limit: int, selection: Selection | None) -> list[str]:
    analyzer = context.snapshot.settings.analyzer
    last, mark = analyzer.last_word(prefix), analyzer.word_mark
    found = term_dictionary.starting_with(context, mark + start_of(last, prefix)) if last else {}
    dfs = _frequencies(context, found.values(), selection)
    ranked = ((-dfs[number], name) for name, number in found.items() if dfs[number])
    return [name[len(mark) :] for _, name in heapq.nsmallest(limit, ranked)]


def _unknown(context: Context, tokens: dict[str, str], selection: Selection | None) -> list[str]:
    """Return the spellings whose token none of the selected documents has."""
    numbers = [term_dictionary.number_of(context, token) for token in tokens.values()]
    dfs = _frequencies(context, set(numbers) - {0}, selection)
    return [spelling for spelling, number in zip(tokens, numbers, strict=True) if not dfs[number]]


def _has_form(context: Context, spelling: str, selection: Selection | None) -> bool:
    """Only the selected documents count, or the lack of a suggestion would betray the others' words."""
    forms = forms_of(context, spelling)
    words = {} if isinstance(forms, str) else {word: word for word in forms.tokens}
    return len(_unknown(context, words, selection)) < len(words)


def _typed_words(text: str, analyzer: Analyzer) -> Iterator[Word]:
    """Yield the query's words, but for prefixes and those that it excludes."""
    for part in grammar.texts(grammar.read(text, analyzer)):
        for word in analyzer.words(part.text)[: -1 if part.mark == grammar.PREFIX_MARK else None]:
            yield word._replace(start=part.start + word.start, end=part.start + word.end)


def _can_be_misspelt(spelling: str, analyzer: Analyzer) -> bool:
    return len(spelling) >= _SHORTEST and not spelling.isdigit() and spelling not in analyzer.function_words


def _nearest(context: Context, spelling: str, selection: Selection | None) -> str | None:
    mark = context.snapshot.settings.analyzer.word_mark
    marks = [mark] if mark else ["", field_token(NAME_FIELD, "")]  # With a mark, names' tokens are no words.
    for edits in (1,) if len(spelling) < _SHORTEST_FOR_TWO_EDITS else (1, 2):
        close = [found for each in marks for found in near(context, each, spelling, edits)]
        dfs = _frequencies(context, [number for _, number, _ in close], selection)
        if ranked := [(distance, -dfs[number], word) for word, number, distance in close if dfs[number]]:
            return as_written(context, [min(ranked)[2]], selection)[0]
    return None


def _frequencies(context: Context, numbers: Collection[int], selection: Selection | None) -> Counter[int]:
    """Return how many of the selected documents have each token."""
    recent = context.snapshot.recent
    if selection is None:
        return Counter({number: recent.df(number) for number in numbers})
    dfs: Counter[int] = Counter()
    for number, postings in term_dictionary.flushed_lists(context, numbers):
        dfs[number] += len(decode_list(postings, selection.mask)[0])
    for number in filter(recent.touches, numbers):
        if logged := recent.postings(number):
            dfs[number] += len(decode_list(logged, selection.mask)[0])
    return dfs
