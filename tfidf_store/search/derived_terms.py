"""Gives any node of a query its term, so that the rest of a search can treat it as it does a token.

The postings of a node that is no token are derived from those of the tokens under it.
"""

from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from itertools import compress
from typing import NamedTuple

from tfidf_store.analysis.unscored_tokens import HEADING_FIELD, NAME_FIELD, UNSCORED_MARK, field_token
from tfidf_store.index import term_dictionary
from tfidf_store.index.context import Context
from tfidf_store.index.term_dictionary import ABSENT
from tfidf_store.kernel import ListUnion, PhraseMatcher, PostingList, Term, decode_list, list_of, subtracted
from tfidf_store.query.tree import TEXT_FIELD, Forms, Group, InField, Near, Node, Phrase, Prefix, in_field
from tfidf_store.search.spelling.near_words import flushed_near, near

FLUSHED, RECENT = PARTS = 0, 1

UNSCORED_FIELDS = NAME_FIELD, HEADING_FIELD
_ANY_COUNT = 1 << 31
_WORD_BYTES = 200


class _Derived(NamedTuple):
    """A node's postings in one part of the index."""

    postings: PostingList | None
    words: Mapping[str, int] = {}
    """The real words that it stands for, with their tokens' numbers."""


def terms_of(context: Context, nodes: Collection[Node]) -> list[Term]:
    """Return the term for each node."""
    tokens = [node for node in nodes if type(node) is str]
    found = term_dictionary.terms_of(context, tokens) if tokens else []
    if len(tokens) == len(nodes):
        return found
    rest = iter(found)
    return [next(rest) if type(node) is str else _term_of(context, node) for node in nodes]


def _term_of(context: Context, node: Node) -> Term:
    if type(node) is InField and type(node.node) is str and type(name := as_indexed(node)) is str:
        # A word in a field weighs what the word does, so that a cosine stays at most 1.
        inside, word = term_dictionary.terms_of(context, (name, node.node))
        if node.field in UNSCORED_FIELDS:
            return inside
        return Term(inside.df and word.df, inside.lists, word.tokens)
    return _derived_term(context, node)


def _derived_term(context: Context, node: Node) -> Term:
    """The flushed part holds for the whole generation, so a write costs a node only its recent part."""
    snapshot, cache = context.snapshot, context.cache
    key = snapshot.generation.stamp, node
    flushed, stamp, term = cache.get(key) or (_derive(context, node, FLUSHED), None, ABSENT)
    if stamp != snapshot.stamp:
        recent = _derive(context, node, RECENT) if snapshot.recent_lengths else _Derived(None)
        lists = tuple(
            each.postings if each.postings and each.postings.size else None for each in (flushed, recent)
        )
        term = Term(0, lists)  # Nodes made from these lists may be kept for snapshots in which they are live.
        if df := sum(_live_count(postings, snapshot.live) for postings in lists if postings):
            words = {**flushed.words, **recent.words} if recent.words else flushed.words
            least_df, tokens = _stands_for(context, node, words)
            term = Term(max(df, least_df), lists, tokens)
        size = sum(postings.memory for postings in lists if postings) + _WORD_BYTES * len(flushed.words)
        cache.put(key, (flushed, snapshot.stamp, term), size + 60 * len(term.tokens) + len(repr(node)))
    return term


def _derive(context: Context, node: Node, part: int) -> _Derived:
    match node:
        case Forms():
            return _derive_forms(context, node, "", part)
        case Prefix() | Near():
            return _derive_words(context, node, None, part)
        case Phrase(tokens):
            matcher = phrase_matcher(context, node, term_dictionary.terms_of(context, tokens), part, False)
            return _Derived(matcher.postings() if matcher else None)
        case InField():
            return _Derived(_derive_in_field(context, node, part))
        case Group("or", parts):
            return _Derived(_union(context, _lists(context, parts, part)))
        case Group():
            return _Derived(_derive_all(context, node.parts if node.operator == "and" else (node,), part))
    return _Derived(_lists(context, [node], part)[0])


def _derive_forms(context: Context, node: Forms, mark: str, part: int) -> _Derived:
    """The counts of a word's forms add up."""
    terms = term_dictionary.terms_of(context, [mark + token for token in node.tokens])
    held = {token: term for token, term in zip(node.tokens, terms, strict=True) if term.lists[part]}
    union = _union(context, [term.lists[part] for term in held.values()], adds_counts=True)
    return _Derived(union, {token: term.tokens[0] for token, term in held.items()})


def _derive_words(context: Context, node: Prefix | Near, field: str | None, part: int) -> _Derived:
    """Such a node counts as often as its most frequent word."""
    snapshot = context.snapshot
    union = ListUnion(snapshot.doc_count)
    mark = field_token(field, "") if field else snapshot.settings.analyzer.word_mark
    words = _words(context, node, mark, part)
    if part == RECENT:
        for number in filter(snapshot.recent.touches, words.values()):
            if recent := snapshot.recent.postings(number):
                union.add(recent)
    else:
        union.add_all(term_dictionary.flushed_lists(context, words.values()))
    if isinstance(node, Near) and (exact := _lists(context, [in_field(node.exact, field)], part)[0]):
        union.add(exact)
    return _Derived(union.as_list(), words)


def _words(context: Context, node: Prefix | Near, mark: str, part: int) -> dict[str, int]:
    if isinstance(node, Near):
        close = (near if part == RECENT else flushed_near)(context, mark, node.spelling, node.edits)
        return {word: number for word, number, _ in close}
    scan = term_dictionary.starting_with if part == RECENT else term_dictionary.flushed_starting_with
    found = scan(context, mark + node.start)
    return {name[len(mark) :]: number for name, number in found.items()} if mark else found


def _derive_in_field(context: Context, node: InField, part: int) -> PostingList | None:
    (inner, field), analyzer = node, context.snapshot.settings.analyzer
    mark = analyzer.word_mark
    if indexed := as_indexed(node):
        return _derive(context, indexed, part).postings
    if isinstance(inner, Forms):
        if field != TEXT_FIELD:
            return _derive_forms(context, inner, field_token(field, ""), part).postings
    elif isinstance(inner, Prefix | Near):
        if field in UNSCORED_FIELDS or not (mark or field == TEXT_FIELD):
            return _derive_words(context, inner, field, part).postings
        each: list[Node] = [InField(mark + word, field) for word in _words(context, inner, mark, part)]
        each += [in_field(inner.exact, field)] if isinstance(inner, Near) else []
        return _union(context, (_derive(context, one, part).postings for one in each))
    if field == TEXT_FIELD and not (isinstance(inner, str) and inner[0] == UNSCORED_MARK):
        # The text has no tokens of its own: it holds what the other fields do not account for.
        left = _derive(context, inner, part).postings
        for other, weight in {"title": analyzer.title_weight, **(analyzer.fields or {})}.items():
            if left and (taken := _derive(context, InField(inner, other), part).postings):
                left = subtracted(left, taken, weight)
        return left

    # No field has spellings. The document must have them, and the field their tokens.
    spellings = [inner] if isinstance(inner, str) else inner.tokens
    tokens = analyzer.tokens_of([spelling[len(mark) :] for spelling in spellings])
    needed: list[Node] = [InField(token, field) for each_word in tokens for token in each_word]
    if isinstance(inner, Phrase):
        needed.append(InField(inner._replace(tokens=tuple(each_word[0] for each_word in tokens)), field))
    return _derive_all(context, needed if field in UNSCORED_FIELDS else [inner, *needed], part)


def _derive_all(context: Context, nodes: Iterable[Node], part: int) -> PostingList | None:
    """Each document that all the nodes hold for has the lowest of their counts."""
    wanted: list[Node] = []
    unwanted: list[Node] = []
    for node in nodes:
        if isinstance(node, Group) and node.operator == "not":
            unwanted += node.parts
        else:
            wanted.append(node)
    lists = [postings for postings in _lists(context, wanted, part) if postings]
    if len(lists) < len(wanted):
        return None
    lists.sort(key=lambda postings: postings.size)
    left = reduce(_intersection, lists) if lists else _every_document(context, part)
    for postings in filter(None, _lists(context, unwanted, part)):
        left = subtracted(left, postings, _ANY_COUNT)
    return left


def _stands_for(context: Context, node: Node, words: Mapping[str, int]) -> tuple[int, frozenset[int]]:
    """Return the least df at which a node outweighs none of its words, and their tokens in the vectors."""
    recent, analyzer = context.snapshot.recent, context.snapshot.settings.analyzer
    dfs = list(map(recent.df, words.values()))
    tokens = list(compress(words.values(), dfs))
    if tokens and analyzer.word_mark:
        names = analyzer.tokens_of(list(compress(words, dfs)))
        numbers = iter(term_dictionary.numbers_of(context, [name for each in names for name in each]))
        by_word = [[number for _ in each if (number := next(numbers))] for each in names]
        tokens = [number for each in by_word for number in each]
        dfs = [min(map(recent.df, each), default=0) for each in by_word]
    for under in _alternatives(node):
        terms = terms_of(context, under.tokens if isinstance(under, Phrase) else [under])
        if df := min(term.df for term in terms):
            dfs.append(df)
            tokens += [number for term in terms for number in term.tokens]
    return max(dfs, default=0), frozenset(tokens)


def _alternatives(node: Node) -> tuple[Node, ...]:
    """What is sought in a field weighs as it would anywhere."""
    match node:
        case Near(exact=exact):
            return (exact,)
        case InField(inner) if _is_scored_field(node):
            return (inner,)
        case Group("or", parts) if all(map(_is_scored_field, parts)):
            return (Group("or", tuple(part.node for part in parts if isinstance(part, InField))),)
        case Group("or", parts):
            return parts
    return ()


def _is_scored_field(node: Node) -> bool:
    return isinstance(node, InField) and node.field not in UNSCORED_FIELDS


def _lists(context: Context, nodes: Iterable[Node], part: int) -> list[PostingList | None]:
    return [term.lists[part] for term in terms_of(context, list(nodes))]


def _union(
    context: Context, lists: Iterable[PostingList | None], adds_counts: bool = False
) -> PostingList | None:
    held = list(filter(None, lists))
    if len(held) < 2:
        return held[0] if held else None
    union = ListUnion(context.snapshot.doc_count, adds_counts)
    for postings in held:
        union.add(postings)
    return union.as_list()


def _intersection(short: PostingList, long: PostingList) -> PostingList:
    return subtracted(short, subtracted(short, long, 1), 1)


def _every_document(context: Context, part: int) -> PostingList:
    snapshot = context.snapshot
    docs = range(snapshot.flushed_count, snapshot.doc_count) if part else range(snapshot.flushed_count)
    return list_of(array("I", docs))


def _live_count(postings: PostingList, live: bytes | None) -> int:
    return postings.size if live is None else len(decode_list(postings, live)[0])


def as_indexed(node: InField) -> str | Phrase | None:
    """Return a token or phrase in a field as the index holds it. It holds no spelling there, and no text."""
    inner, field = node
    if field == TEXT_FIELD:
        return None
    if isinstance(inner, str) and inner[0] != UNSCORED_MARK:
        return field_token(field, inner)
    if isinstance(inner, Phrase) and inner.tokens[0][0] != UNSCORED_MARK:
        return Phrase(tuple([field_token(field, token) for token in inner.tokens]), inner.slop, inner.joined)
    return None


def phrase_matcher(
    context: Context, phrase: Phrase, terms: Sequence[Term], part: int, keeps_positions: bool = True
) -> PhraseMatcher | None:
    """Return what finds a phrase in one part of the index, or None if a word of it is not there."""
    tokens, slop, joined = phrase
    lists = []
    for token, term in zip(tokens, terms):  # noqa: B905 (strict= would slow every phrase search.)
        if not (postings := term.lists[part]):
            return None
        if not postings.has_positions:
            postings = term_dictionary.with_positions(context, token, postings, keeps_positions)
        lists.append(postings)
    return PhraseMatcher(tokens, lists, slop, joined)
