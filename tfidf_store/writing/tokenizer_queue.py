"""Tokenizes batches on a worker's thread, while the caller's goes on with SQL."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Generic, TypeVar

from tfidf_store.analysis.tokenizer import Tokens
from tfidf_store.database.sql import Sql
from tfidf_store.index.damage import reporting_damage
from tfidf_store.tables.documents import Batch
from tfidf_store.worker import Task, Worker
from tfidf_store.writing.vocabulary import NewTokens, Vocabulary

Key = TypeVar("Key")

_BATCHES_AHEAD = 6
"""How far the caller may run ahead of the worker, as it does while a segment is inverted."""
_BYTES_WORTH_A_THREAD = 200_000


class TokenizerQueue(Generic[Key]):
    """Batches come out in the order in which they were put in, each with the key that it was given."""

    def __init__(self, sql: Sql, vocabulary: Vocabulary, worker: Worker) -> None:
        self._sql, self._vocabulary, self._worker = sql, vocabulary, worker
        self._waiting: deque[tuple[Key, Task[tuple[Tokens, list[str]]]]] = deque()

    def put(self, key: Key, batch: Batch, utf8: list[bytes]) -> None:
        # A user's own tokenizer may rely on the thread that it is called on.
        has_own_tokenizer = self._vocabulary.generation.settings.analyzer.tokenizer
        if sum(map(len, utf8)) > _BYTES_WORTH_A_THREAD and not has_own_tokenizer:
            self._worker.start()
        self._waiting.append((key, self._worker.submit(partial(self._vocabulary.tokenize, batch, utf8))))

    def take(self, *, wait: bool) -> Iterator[tuple[Key, Tokens, NewTokens]]:
        """Yield the batches that are ready, or all, once the vocabulary has numbered their tokens."""
        waiting = self._waiting
        while waiting and (wait or len(waiting) > _BATCHES_AHEAD or waiting[0][1].done()):
            key, future = waiting.popleft()
            found, names = future.result()
            with reporting_damage():
                new = self._vocabulary.admit(self._sql, found, names)
            yield key, found, new
