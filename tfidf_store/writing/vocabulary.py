"""Gives tokens their numbers in the store, as a writer's tokenizer meets them."""

from array import array
from collections.abc import Iterable

from tfidf_store.analysis.tokenizer import Tokenizer, Tokens
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.generation import Generation
from tfidf_store.kernel import next_free_token
from tfidf_store.tables import tokens
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.generation import Saved

NewTokens = tuple[list[str], Iterable[int]]
"""Names, and the numbers that they have been given."""


class Vocabulary:
    """It holds until the next flush. A new token takes the lowest number that is free."""

    def __init__(self, generation: Generation) -> None:
        self.generation = generation
        self.tokenizer = Tokenizer(generation.settings.analyzer)
        self.numbers = array("I", [0])
        """The store's number for each of the tokenizer's."""
        self.logged: dict[str, int] = {}
        """The tokens that the log has numbered."""
        self.next_token = 1
        self._named = 1

    def tokenize(self, batch: Batch, utf8: list[bytes]) -> tuple[Tokens, list[str]]:
        """Return a batch's tokens by the tokenizer's numbers, and the names of those that it met first here.

        This runs no SQL, so another thread may do it. `admit` must get the names in the same order.
        """
        found = self.tokenizer.tokenize(utf8, batch.titles, batch.metadata, batch.names)
        start, self._named = self._named, self.tokenizer.token_count
        return found, self.tokenizer.names(start, self._named) if start < self._named else []

    def admit(self, sql: Sql, names: list[str]) -> NewTokens:
        """Find the store's number for each name. Return those that had none before."""
        token_count = self.generation.header.token_count
        if token_count <= 1 and not self.logged:
            numbers = range(self.next_token, self.next_token + len(names))
            self.numbers.extend(numbers)
            self.next_token += len(names)
            return names, numbers
        new = {}
        for name, number in zip(names, tokens.numbers(sql, names) if names else (), strict=True):
            if number is None:
                number = self.logged.get(name)
            elif not 0 < number < token_count:
                raise CorruptStoreError("a token has an impossible number")
            if number is None:
                number = new[name] = next_free_token(self.generation.array(sql, Saved.DFS), self.next_token)
                self.next_token = number + 1
            self.numbers.append(number)
        return list(new), new.values()

    @property
    def token_count(self) -> int:
        """All tokens have lower numbers."""
        return max(self.next_token, self.generation.header.token_count)
