"""Turns small changes into log entries, for as long as the log has room."""

from tfidf_store.analysis.tokenizer import STREAM_FLAG_BITS
from tfidf_store.database.sql import Sql, to_json
from tfidf_store.index.generation import vector_rows
from tfidf_store.kernel import decode_vector, distinct_as_json, renumber
from tfidf_store.tables import log
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.log import Change, Head
from tfidf_store.thresholds import THRESHOLDS
from tfidf_store.writing.vocabulary import Vocabulary

_OCCURRENCES_PER_TOKEN = 8
"""How many occurrences fill the log as much as one distinct token does."""
_CHARACTERS_PER_TOKEN = 8
_LARGE_STORE_DOCUMENTS = 1_000_000


class Appender:
    """The log's size is judged before each change, so the last may fill it a little beyond its threshold."""

    def __init__(self, sql: Sql, head: Head, vocabulary: Vocabulary) -> None:
        self.head = head
        self._sql = sql
        self._vocabulary = vocabulary
        # A large store's arrays take a new process longer to read, so its log is kept shorter.
        share = min(vocabulary.generation.header.doc_count / _LARGE_STORE_DOCUMENTS, 1)
        self._capacity = THRESHOLDS.log_tokens / (1 + 3 * share)

    def has_room(self, entry_count: int, characters: int = 0) -> bool:
        likely = 2 * THRESHOLDS.log_entry_tokens * entry_count + characters // _CHARACTERS_PER_TOKEN
        return self.head.backlog + likely <= self._capacity

    def add(self, batch: Batch, utf8: list[bytes]) -> None:
        vocabulary = self._vocabulary
        found, names = vocabulary.tokenize(batch, utf8)
        stream, ends, lengths = found
        new = dict(zip(*vocabulary.admit(self._sql, found, names), strict=True))
        vocabulary.logged.update(new)
        renumber(stream, vocabulary.numbers)
        start, numbered = 0, to_json(new) if new else None
        for stop, length in zip(ends, lengths, strict=True):
            own = stream[start:stop]
            held = distinct_as_json(own, STREAM_FLAG_BITS)
            change = Change(self.head.next_document, log.ADDED, length, numbered, held, bytearray(own))
            self._append(change, held.count(",") + len(own) // _OCCURRENCES_PER_TOKEN)
            start, numbered = stop, None

    def remove(self, number: int) -> None:
        generation = self._vocabulary.generation
        if (doc := generation.doc_ids.doc(number)) < 0:
            held = log.tokens_of(self._sql, number, generation.header.version)
        else:
            [(place, row)] = vector_rows(self._sql, generation.segments, [doc])
            held = distinct_as_json(decode_vector(row, place, generation.header.token_count)[0], 0)
        self._append(Change(number, log.REMOVED, tokens=held), held.count(","))

    def note_edit(self, number: int) -> None:
        self._append(Change(number, log.EDITED), 0)

    def _append(self, change: Change, token_count: int) -> None:
        number, _, backlog, next_document, _ = self.head
        self.head = Head(
            number + 1,
            log.new_stamp(),
            backlog + THRESHOLDS.log_entry_tokens + token_count,
            next_document + (change.change == log.ADDED),
            self._vocabulary.next_token,
        )
        log.append(self._sql, self.head, change)
