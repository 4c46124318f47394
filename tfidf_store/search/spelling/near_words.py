"""The index's words that are spelt nearly as a typed one is."""

from collections.abc import Sequence
from typing import TypeAlias

from tfidf_store.analysis.unscored_tokens import UNSCORED_MARK
from tfidf_store.index.context import Context
from tfidf_store.kernel import Trie
from tfidf_store.tables import tokens

_NODE_BYTES = 13

NearWord: TypeAlias = tuple[str, int, int]
"""A spelling, its token's number, and how many edits away it is. It may no longer be live."""


def flushed_near(context: Context, mark: str, word: str, most_edits: int) -> list[NearWord]:
    """Look among the flushed tokens that begin with a mark, such as that of spellings or of a field."""
    key = context.snapshot.generation.stamp, "trie", mark
    trie: Trie | None = context.cache.get(key)
    if trie is None:
        trie = _trie_of(mark, *tokens.starting_with(context.sql, mark))
        context.cache.put(key, trie, _NODE_BYTES * trie.size)
    return trie.near(word, most_edits)


def near(context: Context, mark: str, word: str, most_edits: int) -> list[NearWord]:
    """Look among the log's tokens too."""
    snapshot, found = context.snapshot, flushed_near(context, mark, word, most_edits)
    if not (new := snapshot.new_tokens):
        return found
    key = snapshot.generation.stamp, "recent trie", mark
    made_of, trie = context.cache.get(key) or (None, None)
    if trie is None or made_of is not new:
        names = sorted(name for name in new if name.startswith(mark) and " " not in name)
        trie = _trie_of(mark, names, [new[name] for name in names])
        context.cache.put(key, (new, trie), _NODE_BYTES * trie.size)
    return [*found, *trie.near(word, most_edits)]


def _trie_of(mark: str, names: Sequence[str], numbers: list[int]) -> Trie:
    """A further mark makes a token that of a field, which is no word."""
    start = len(mark)
    return Trie(["" if name.startswith(UNSCORED_MARK, start) else name[start:] for name in names], numbers)
