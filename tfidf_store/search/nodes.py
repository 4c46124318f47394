"""Gives any node of a query its postings, so that the rest of a search can treat it as it does a token."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tfidf_store.index import terms as dictionary
from tfidf_store.index.context import Context
from tfidf_store.index.terms import ABSENT, Term
from tfidf_store.kernel import PhraseMatcher, PhraseWord, PostingList, Tally, decode_list, list_of
from tfidf_store.query.tree import Group, Node, Phrase, Prefix
from tfidf_store.search.scoring import FLAT

FLUSHED, RECENT = PARTS = 0, 1


class _Derived(NamedTuple):
    """A node's postings in one part of the index."""

    postings: PostingList | None
    words: dict[str, int] = {}  # noqa: RUF012
    """The real words that it stands for, with their tokens' numbers."""


def terms_of(context: Context, nodes: Collection[Node]) -> list[Term]:
    """Return the term for each node."""
    tokens = [node for node in nodes if type(node) is str]
    found = dictionary.terms_of(context, tokens)
    if len(tokens) == len(nodes):
        return found
    rest = iter(found)
    return [next(rest) if isinstance(node, str) else _term_of(context, node) for node in nodes]


def phrase_matcher(
    context: Context, phrase: Phrase, terms: Sequence[Term], part: int
) -> PhraseMatcher | None:
    """Return what finds a phrase in one part of the index, or None if a word of it is not there."""
    lists = [postings for term in terms if (postings := term.lists[part])]
    if len(lists) < len(terms):
        return None
    for token, term in zip(phrase.tokens, terms, strict=True) if part == FLUSHED else ():
        dictionary.read_positions(context, token, term)
    places = sorted(range(len(lists)), key=[postings.size for postings in lists].__getitem__)
    if phrase.slop is None:
        return PhraseMatcher([PhraseWord(lists[at], at, at in phrase.joined, 1) for at in places], -1)
    repeats, distinct = Counter(phrase.tokens), {phrase.tokens[at]: lists[at] for at in places}
    words = [PhraseWord(postings, 0, False, repeats[token]) for token, postings in distinct.items()]
    return PhraseMatcher(words, len(lists) - 1 + phrase.slop)


def _term_of(context: Context, node: Prefix | Phrase | Group) -> Term:
    """The flushed part holds for the whole generation, so a write costs a node only its recent part."""
    snapshot, cache = context.snapshot, context.cache
    key = snapshot.generation.stamp, node
    flushed, stamp, term = cache.get(key) or (_derive(context, node, FLUSHED), None, ABSENT)
    if stamp != snapshot.stamp:
        recent = _derive(context, node, RECENT) if snapshot.recent_lengths else _Derived(None)
        lists = tuple(
            each.postings if each.postings and each.postings.size else None for each in (flushed, recent)
        )
        df = sum(_live_count(postings, snapshot.live) for postings in lists if postings)
        term = _covering(context, Term(df, lists), flushed.words | recent.words) if df else ABSENT
        size = sum(postings.memory for postings in lists if postings) + 200 * len(flushed.words)
        cache.put(key, (flushed, snapshot.stamp, term), size)
    return term


def _derive(context: Context, node: Prefix | Phrase | Group, part: int) -> _Derived:
    if isinstance(node, Prefix):
        return _derive_prefix(context, node, part)
    if isinstance(node, Phrase):
        matcher = phrase_matcher(context, node, dictionary.terms_of(context, node.tokens), part)
        return _Derived(matcher.postings() if matcher else None)
    return _Derived(_derive_group(context, node, part))


def _derive_prefix(context: Context, prefix: Prefix, part: int) -> _Derived:
    """A prefix counts in a document as often as the most frequent of its completions there."""
    snapshot, mark = context.snapshot, context.snapshot.settings.analyzer.word_mark
    tally = _tally(context, part)
    if part == FLUSHED:
        found = dictionary.flushed_starting_with(context, mark + prefix.start)
        for _, postings in dictionary.flushed_lists(
            context.sql, snapshot.generation.segments, found.values()
        ):
            tally.raise_to_counts(postings)
    else:
        found = dictionary.starting_with(context, mark + prefix.start)
        for number in filter(snapshot.recent.touches, found.values()):
            if recent := snapshot.recent.postings(number):
                tally.raise_to_counts(recent)
    return _Derived(tally.as_list(), {name[len(mark) :]: number for name, number in found.items()})


def _derive_group(context: Context, group: Group, part: int) -> PostingList:
    """Each document that the group holds for has the count 1."""
    tally, lists = _tally(context, part), [term.lists[part] for term in terms_of(context, group.parts)]
    if group.operator != "or":
        tally.fill(1 if group.operator == "not" else 1 - len(lists))
    for postings in filter(None, lists):
        tally.add_weights(postings, FLAT, -1 if group.operator == "not" else 1)
    return list_of(decode_list(tally.as_list())[0])


def _covering(context: Context, term: Term, words: dict[str, int]) -> Term:
    """Note which of the documents' tokens a node's words stand for. It must not outweigh any of them."""
    recent, analyzer = context.snapshot.recent, context.snapshot.settings.analyzer
    live = {word: number for word, number in words.items() if recent.df(number)}
    numbers = (
        dictionary.numbers_of(context, analyzer.stems(list(live))) if analyzer.language else live.values()
    )
    term.tokens = frozenset(filter(None, numbers))
    if analyzer.language:
        term.df = max(term.df, *map(recent.df, term.tokens), 0)
    return term


def _tally(context: Context, part: int) -> Tally:
    snapshot = context.snapshot
    return Tally(snapshot.flushed_count, snapshot.doc_count) if part else Tally(0, snapshot.flushed_count)


def _live_count(postings: PostingList, live: bytes | None) -> int:
    return postings.size if live is None else len(decode_list(postings, live)[0])
