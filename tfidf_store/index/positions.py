"""Where one token stands in its documents, which only phrases need."""

import numpy as np

from tfidf_store.arrays import NO_INTS, Ints, ranges
from tfidf_store.index.reading import positions_of
from tfidf_store.index.state import Index
from tfidf_store.tables import codec
from tfidf_store.tables.runs import Runs

_MOST_KEPT = 1 << 20
_CALL_COST = 4000
_SLOT_COST = 4
"""These two count the occurrences that could be decoded in the same time."""
_NARROWING_GAIN = 12


class Positions:
    """A token's positions as they are stored, in one run for each slot. Dead slots stay.

    They are decoded into places, each slot × 2³² + position, for just the slots that are asked for. Once
    that has cost as much as decoding all of them would, all are decoded and kept.
    """

    __slots__ = ("_places", "_runs", "_slots", "_spent", "length", "seen", "size")

    def __init__(self) -> None:
        self.seen = 0
        """How many slots there were at the last reading."""
        self.length = 0
        """About how many occurrences there are."""
        self.size = self._spent = 0
        self._slots, self._runs = NO_INTS, Runs(b"", np.zeros(1, np.int32))
        self._places: Ints | None = None

    def read(self, index: Index, token: int, live_slots: Ints) -> None:
        """Take in the occurrences in slots that have not been seen."""
        slots, data, bounds = [self._slots], [self._runs.data], [self._runs.bounds]
        for more, runs in positions_of(index, token, self.seen):
            first = more.searchsorted(self.seen) if self.seen else 0
            if first < len(more):
                start = runs.bounds.item(first)
                slots.append(more[first:])
                data.append(runs.data[start:])
                bounds.append(runs.bounds[first + 1 :] + (bounds[-1].item(-1) - start))
        self._runs = Runs(b"".join(data), np.concatenate(bounds, dtype=np.int32))
        self.seen, self.length, self._places, self._spent = index.slot_count, len(self._runs.data), None, 0
        are_all_live = sum(map(len, slots)) == len(live_slots)
        self._slots = live_slots if are_all_live else np.concatenate(slots, dtype=np.int32)
        self.size = self.length + self._runs.bounds.nbytes + (0 if are_all_live else self._slots.nbytes)

    def keep_if_due(self) -> None:
        if self._places is None and self.length <= min(self._spent + _CALL_COST, _MOST_KEPT):
            self._places = _decoded(self._runs, self._slots)
            self.size += self._places.nbytes

    def places(self, slots: Ints, are_sought: bool) -> Ints:
        """Return ascending places, among them all those in these slots, each of which has the token.

        Places in other slots cost little to look among, but much if each is to be sought elsewhere.
        """
        places = self._places
        if places is None:
            runs = self._runs.at(self._slots.searchsorted(slots.astype(self._slots.dtype)))
            self._spent += _CALL_COST + _SLOT_COST * len(slots) + len(runs.data)
            return _decoded(runs, slots)
        if not are_sought or self.length < _NARROWING_GAIN * (len(slots) + 40):
            return places
        origins = slots.astype(np.int64, copy=False) << 32
        firsts = places.searchsorted(origins)
        return places[ranges(firsts, places.searchsorted(origins + (1 << 32)) - firsts)]


def _decoded(runs: Runs, slots: Ints) -> Ints:
    return codec.decode_places(runs, slots.astype(np.int64, copy=False) << 32)
