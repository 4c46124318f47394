"""Gives tokens their numbers in the store, as a writer's tokenizer meets them."""

from array import array
from collections.abc import Iterable
from typing import Any

from tfidf_store.analysis.tokenizer import Tokenizer, Tokens
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.generation import Generation
from tfidf_store.kernel import forget_free_numbers, next_free_token, unnumbered_tokens, zeros
from tfidf_store.tables import log, tokens
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.generation import Saved

_MOST_CARRIED_TOKENS = 250_000

NewTokens = tuple[list[str], Iterable[int]]
"""Names, and the numbers that they have been given."""


class Vocabulary:
    """A new token takes the lowest number that is free."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        self.tokenizer = Tokenizer(generation.settings.analyzer)
        self.numbers = array("I", [0])
        """The store's number for each of the tokenizer's."""
        self.logged: dict[str, int] = {}
        """The tokens that the log has numbered."""
        self.next_token = 1
        self._entries: dict[int, int] = {}
        """The entries that added the log's documents, as far as they have been read."""
        self._named = 1
        self._forgotten: dict[int, str] = {}
        """The tokenizer's tokens whose numbers in the store have been freed, with their names."""

    def tokenize(self, batch: Batch, utf8: list[bytes]) -> tuple[Tokens, list[str]]:
        """Return a batch's tokens by the tokenizer's numbers, and the names of those that it met first here.

        This runs no SQL, so another thread may do it. `admit` must get the names in the same order.
        """
        found = self.tokenizer.tokenize(
            utf8, batch.titles, batch.metadata, batch.names, batch.heading_titles()
        )
        start, self._named = self._named, self.tokenizer.token_count
        return found, self.tokenizer.names(start, self._named) if start < self._named else []

    def admit(self, sql: Sql, found: Tokens, names: list[str]) -> NewTokens:
        """Find the store's number for each token of a batch. Return those that had none before."""
        numbers, token_count = self.numbers, self.generation.header.token_count
        if token_count <= 1 and not self.logged and not self._forgotten:
            fresh = range(self.next_token, self.next_token + len(names))
            numbers.extend(fresh)
            self.next_token += len(names)
            return names, fresh
        wanted = dict(enumerate(names, len(numbers)))
        if self._forgotten:
            wanted.update({own: self._forgotten.pop(own) for own in unnumbered_tokens(found.stream, numbers)})
        numbers.extend(zeros("I", len(names)))
        new = {}
        flushed = tokens.numbers(sql, list(wanted.values())) if wanted else ()
        for (own, name), number in zip(wanted.items(), flushed, strict=True):
            if number is None:
                number = self.logged.get(name)
            elif not 0 < number < token_count:
                raise CorruptStoreError("a token has an impossible number")
            if number is None:
                number = new[name] = next_free_token(self.generation.array(sql, Saved.DFS), self.next_token)
                self.next_token = number + 1
            numbers[own] = number
        return list(new), new.values()

    def logged_tokens(self, sql: Sql, document: int) -> str:
        """Return the tokens of a document that the log added, as JSON."""
        if document not in self._entries:
            last_read = next(reversed(self._entries.values()), self.generation.header.version)
            self._entries.update(log.added_after(sql, last_read))
        return log.tokens_of(sql, self._entries.get(document))

    def carry_over(self, generation: Generation, dfs: Any) -> "Vocabulary":
        """Return the vocabulary for the generation that this one's writer has just flushed.

        Going on with the same tokenizer spares it looking up every common word again.
        """
        if len(self.numbers) > _MOST_CARRIED_TOKENS:
            return Vocabulary(generation)
        for own in forget_free_numbers(self.numbers, dfs):
            [self._forgotten[own]] = self.tokenizer.names(own, own + 1)
        if 2 * len(self._forgotten) > len(self.numbers):  # Or words that come and go would pile up.
            return Vocabulary(generation)
        self.generation, self.logged, self._entries, self.next_token = generation, {}, {}, 1
        return self

    @property
    def token_count(self) -> int:
        """All tokens have lower numbers."""
        return max(self.next_token, self.generation.header.token_count)
