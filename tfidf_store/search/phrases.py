"""Phrases and fields, as the index holds them."""

from collections import Counter
from collections.abc import Sequence

from tfidf_store.analysis.marks import UNSCORED_MARK, field_token
from tfidf_store.index import terms as dictionary
from tfidf_store.index.context import Context
from tfidf_store.index.terms import Term
from tfidf_store.kernel import PhraseMatcher, PhraseWord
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
    sizes = []
    for place, term in enumerate(terms):
        if not (postings := term.lists[part]):
            return None
        if not postings.has_positions:
            # The term of a word in a field has the word's number, so the token's own is looked up.
            [indexed] = dictionary.terms_of(context, [tokens[place]])
            dictionary.read_positions(context, tokens[place], Term(term.df, term.lists, indexed.tokens))
        sizes.append((postings.size, place, postings))
    sizes.sort()
    if slop is None:
        return PhraseMatcher([PhraseWord(postings, at, at in joined, 1) for _, at, postings in sizes], -1)
    distinct = {tokens[at]: postings for _, at, postings in sizes}
    repeats = Counter(tokens) if len(distinct) < len(tokens) else dict.fromkeys(tokens, 1)
    words = [PhraseWord(postings, 0, False, repeats[token]) for token, postings in distinct.items()]
    return PhraseMatcher(words, len(tokens) - 1 + slop)
