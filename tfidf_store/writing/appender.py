"""Turns small changes into log entries, for as long as the log has room."""

from tfidf_store.database.sql import Sql, to_json
from tfidf_store.index.generation import vector_rows
from tfidf_store.kernel import decode_vector, distinct_tokens, renumber, tokens_to_json
from tfidf_store.tables import log
from tfidf_store.tables.documents import Batch
from tfidf_store.tables.generation import Header
from tfidf_store.tables.log import Change, Head
from tfidf_store.thresholds import THRESHOLDS
from tfidf_store.writing.vocabulary import Vocabulary

_OCCURRENCES_PER_TOKEN = 8
"""How many occurrences fill the log as much as one distinct token does."""
_CHARACTERS_PER_TOKEN = 8
_MOST_GROWTH = 2
_STORED_PER_LOGGED = 8
"""A log that has grown holds a token for so many of the store's occurrences."""
_LARGE_STORE_DOCUMENTS = 1_000_000


class Appender:
    """The log's size is judged before each change, so the last may fill it a little beyond its threshold."""

    def __init__(self, sql: Sql, head: Head, vocabulary: Vocabulary) -> None:
        self.head = head
        self._sql = sql
        self._vocabulary = vocabulary
        self._capacity = _capacity(vocabulary.generation.header)

    def has_room(self, entry_count: int, characters: int = 0) -> bool:
        likely = 2 * THRESHOLDS.log_entry_tokens * entry_count + characters // _CHARACTERS_PER_TOKEN
        return likely <= THRESHOLDS.log_tokens and self.head.backlog + likely <= self._capacity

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
            held = distinct_tokens(own)
            number, listed = self.head.next_document, tokens_to_json(held)
            change = Change(number, log.ADDED, length, numbered, listed, bytearray(own))
            self._append(change, len(held) + len(own) // _OCCURRENCES_PER_TOKEN)
            start, numbered = stop, None

    def remove(self, number: int) -> None:
        generation = self._vocabulary.generation
        if (doc := generation.doc_ids.doc(number)) < 0:
            listed = self._vocabulary.logged_tokens(self._sql, number)
        else:
            [(place, row)] = vector_rows(self._sql, generation.segments, [doc])
            listed = tokens_to_json(decode_vector(row, place, generation.header.token_count)[0])
        self._append(Change(number, log.REMOVED, tokens=listed), listed.count(",") + 1)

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


def _capacity(header: Header) -> float:
    """A flush costs more in a larger store, so its log is longer, and flushed less often.

    A very large store's arrays take a new process long to read, which leaves less time for the log.
    """
    least = THRESHOLDS.log_tokens
    grown = min(max(least, header.total_length / _STORED_PER_LOGGED), _MOST_GROWTH * least)
    return grown / (1 + 3 * min(header.doc_count / _LARGE_STORE_DOCUMENTS, 1))
