"""The one cache of a store: whatever was read or worked out from its index, bounded in bytes."""

from collections import OrderedDict
from collections.abc import Hashable, Iterable
from typing import Any

from tfidf_store import forks
from tfidf_store.thresholds import THRESHOLDS

_ENTRY_BYTES = 300

Key = tuple[Hashable, ...]
"""It begins with the stamp of the generation that the value belongs to, or with None if it outlives those."""


class _Entry:
    __slots__ = ("is_used", "size", "value")

    def __init__(self, value: object, size: int) -> None:
        self.value, self.size, self.is_used = value, size + _ENTRY_BYTES, True


class Cache:
    """A key names the state that it is for, so no value goes out of date.

    The oldest value goes first, unless it has been used since its last turn came. Then it joins the newest.
    """

    def __init__(self) -> None:
        self._entries: OrderedDict[Key, _Entry] = OrderedDict()
        self._size = 0
        self._lock = forks.Lock()
        self.models: dict[str, Any] = {}
        """The user's embedding functions, by fingerprint. The file cannot give them back, so they stay."""

    def get(self, key: Key) -> Any:
        """Return the value or None. It takes no lock, so threads need not wait for each other."""
        if (entry := self._entries.get(key)) is None:
            return None
        entry.is_used = True
        return entry.value

    def put(self, key: Key, value: object, size: int) -> None:
        self.put_all([(key, value, size)])

    def put_all(self, items: Iterable[tuple[Key, object, int]]) -> None:
        """Keep some values, each given with its key and its size."""
        entries = self._entries
        with self._lock:
            for key, value, size in items:
                if key in entries:
                    self._size -= entries.pop(key).size
                entry = _Entry(value, size)
                self._size += entry.size
                while self._size > THRESHOLDS.cache_bytes and entries:
                    self._age_oldest()
                entries[key] = entry

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._size = 0

    def drop_generation(self, stamp: int) -> None:
        with self._lock:
            for key in list(dict.keys(self._entries)):
                if key[0] == stamp:
                    self._size -= self._entries.pop(key).size

    def _age_oldest(self) -> None:
        key, entry = next(iter(self._entries.items()))
        if entry.is_used:
            entry.is_used = False
            self._entries.move_to_end(key)
        else:
            self._size -= self._entries.pop(key).size
