"""Phrases and fields, as the index holds them."""

from collections.abc import Sequence

from tfidf_store.analysis.marks import UNSCORED_MARK, field_token
from tfidf_store.index import terms as dictionary
from tfidf_store.index.context import Context
from tfidf_store.kernel import PhraseMatcher, Term
from tfidf_store.query.tree import TEXT_FIELD, InField, Phrase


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
    context: Context, phrase: Phrase, terms: Sequence[Term], part: int
) -> PhraseMatcher | None:
    """Return what finds a phrase in one part of the index, or None if a word of it is not there."""
    tokens, slop, joined = phrase
    lists = []
    for token, term in zip(tokens, terms):  # noqa: B905 (Every phrase would feel the keyword.)
        if not (postings := term.lists[part]):
            return None
        if not postings.has_positions:
            dictionary.read_positions(context, token, postings)
        lists.append(postings)
    return PhraseMatcher(tokens, lists, slop, joined)
