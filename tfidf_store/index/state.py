"""The index as of one commit: the last snapshot, plus the log since."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_store.analysis.analyzer import SPELLING_MARK
from tfidf_store.arrays import NO_INTS, Ints, Mask, extended, find, grown
from tfidf_store.database.sql import Sql
from tfidf_store.errors import CorruptStoreError
from tfidf_store.index.settings import read_settings
from tfidf_store.index.tail import Tail
from tfidf_store.index.vocabulary import SettledNumbers, Vocabulary
from tfidf_store.tables import log, segments, snapshot
from tfidf_store.tables.snapshot import Array

DEAD = -1
"""The length of a slot whose document has been removed."""

_MAX_EDITS = 100_000


class Index:
    """What every search needs, small enough to load for one query. Postings are read as they are needed.

    Documents sit in slots, oldest first. `sql` is the transaction in which the index is being used.
    """

    documents: Ints
    """The number of the document in each slot."""
    lengths: Ints
    is_live: Mask
    document_count: int
    total_length: int
    vocabulary: Vocabulary
    df: Ints
    is_spelling: Mask
    _noted: int

    def __init__(self, sql: Sql, *, with_log: bool = True, numbers: SettledNumbers | None = None) -> None:
        self.sql = sql
        self.settings = read_settings(sql)
        self.edited: list[int] = []
        """The slots whose metadata has changed, in the order of the changes."""
        self._load(snapshot.read(sql), numbers or SettledNumbers())
        self.version = self.snapshot.settled
        """The number of the last log entry that has been taken in."""
        if with_log:
            entries = log.since(sql, self.version)
            if not entries or entries[0].number != self.version:
                raise CorruptStoreError("the log does not reach back to the snapshot")
            self._apply(entries)

    def catch_up(self) -> bool:
        """Read what was written since. Return False if that is not enough, and a new Index is needed."""
        sql = self.sql
        entries = log.since(sql, self.version)
        if not entries or entries[0].stamp != self.stamp or len(self.edited) > _MAX_EDITS:
            return False
        if any(entry.document is None for entry in entries[1:]):
            latest = snapshot.read(sql)
            if latest.epoch != self.snapshot.epoch:
                return False
            self._load(latest, SettledNumbers())
        self._apply(entries)
        return True

    @property
    def slot_count(self) -> int:
        return len(self.documents)

    def live_slots(self) -> Ints:
        return self.is_live.nonzero()[0]

    def slots_of(self, documents: Sequence[int]) -> Ints:
        """Return the slots of documents, given their numbers."""
        slots, is_found = find(self.documents, np.array(documents, np.int64))
        if not is_found.all():
            raise CorruptStoreError("a document is missing from the index")
        return slots

    def has_changed(self, token: int, version: int) -> bool:
        """Say whether a token's postings have changed since a version that is no older than the snapshot."""
        return (
            len(self._touched_at) > token and self._touched_at.item(token) > version - self.snapshot.settled
        )

    def add_slots(self, documents: Sequence[int], lengths: Ints) -> None:
        self.documents = extended(self.documents, documents)
        self.lengths = extended(self.lengths, lengths)
        self.is_live = extended(self.is_live, lengths >= 0)
        self.document_count += len(lengths)
        self.total_length += int(lengths.sum())

    def kill_slots(self, slots: Ints) -> None:
        self.document_count -= len(slots)
        self.total_length -= int(self.lengths[slots].sum())
        self.lengths[slots] = DEAD
        self.is_live[slots] = False

    def note_new_tokens(self) -> None:
        """Make room for the tokens that the vocabulary has numbered since the last call."""
        new, size = self.vocabulary.new, self.vocabulary.size
        self.df, self.is_spelling = grown(self.df, size), grown(self.is_spelling, size)
        if self.settings.analyzer.language:
            fresh = islice(reversed(new.items()), len(new) - self._noted)
            self.is_spelling[[number for name, number in fresh if name.startswith(SPELLING_MARK)]] = True
        self._noted = len(new)

    def saved(self, array: Array) -> NDArray[Any]:
        """Read one of the snapshot's arrays."""
        state = self.snapshot
        sizes = {
            Array.DF: state.token_count,
            Array.IS_SPELLING: state.token_count if self.settings.analyzer.language else 0,
            Array.REFERENCE: 0 if state.is_exact else state.token_count,
        }
        return snapshot.read_array(self.sql, array, sizes.get(array, state.slot_count))

    def _load(self, latest: snapshot.Snapshot, numbers: SettledNumbers) -> None:
        self.snapshot = latest
        self.documents = self.saved(Array.DOCUMENTS)
        self.lengths = self.saved(Array.LENGTHS)
        self.df = self.saved(Array.DF)
        self.is_spelling = grown(self.saved(Array.IS_SPELLING), len(self.df))
        if self.settings.analyzer.language:
            self.is_spelling &= self.df > 0  # A free number may go to any token.
        self.is_live = self.lengths != DEAD
        self.document_count = self.settled_document_count = int(np.count_nonzero(self.is_live))
        self.total_length = int(self.lengths.sum()) - DEAD * (self.slot_count - self.document_count)
        self.segments = segments.read_all(self.sql)
        self.vocabulary = Vocabulary(self.df, numbers)
        self._noted = 0
        self.tail = Tail(self.slot_count)
        self.touched: Ints = NO_INTS
        """The tokens whose postings have changed since the snapshot, in the order of the changes."""
        self._touched_at: Ints = NO_INTS
        """For each token, how many entries after the snapshot's it last changed. Empty while none has."""

    def _apply(self, entries: list[log.Entry]) -> None:
        """Take in the entries after the first."""
        self.version, self.stamp = entries[-1].number, entries[-1].stamp
        known = max(entries[0].number, self.snapshot.settled)
        fresh = [entry for entry in entries if entry.number > known]
        if any(entry.change for entry in fresh):
            self._index(known, [entry for entry in fresh if entry.change == log.ADDED])
        if removed := [entry.document or 0 for entry in fresh if entry.change == log.REMOVED]:
            self.kill_slots(self.slots_of(removed))
        if edited := [
            entry.document for entry in entries[1:] if entry.change == log.EDITED and entry.document
        ]:
            slots, is_found = find(self.documents, np.array(edited))
            self.edited += slots[is_found].tolist()

    def _index(self, after: int, added: list[log.Entry]) -> None:
        touched, names, changes = log.frequency_changes(self.sql, after)
        touched += map(self.vocabulary.new.__getitem__, names)
        self.note_new_tokens()
        numbers = np.array(touched, np.intp)
        self.df[numbers] += np.array(changes, np.int32)
        self.touched = extended(self.touched, numbers)
        self._touched_at = grown(self._touched_at, len(self.df))
        self._touched_at[numbers] = self.version - self.snapshot.settled
        if added:
            self.add_slots([entry.number for entry in added], np.array([entry.length for entry in added]))
            self.tail.append(added, self.vocabulary)
