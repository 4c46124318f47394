"""The one cache of a store: whatever was read or worked out from its index, bounded in bytes."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Any

from tfidf_store.database import forks
from tfidf_store.thresholds import THRESHOLDS

_ENTRY_BYTES = 300

Key = tuple[Hashable, ...]
"""It begins with the stamp of the generation that the value belongs to, or with None if it outlives those."""


class Cache:
    """A key names the state that it is for, so no value goes out of date. The least used of late go first."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Key, tuple[Any, int]] = OrderedDict()
        self._size = 0
        self._lock = forks.Lock()

    def get(self, key: Key) -> Any:
        """Return the value or None. Each step is atomic, so threads need not wait for each other."""
        try:
            self._entries.move_to_end(key)
            return self._entries[key][0]
        except KeyError:
            return None

    def put(self, key: Key, value: object, size: int) -> None:
        entries = self._entries
        with self._lock:
            if key in entries:
                self._size -= entries.pop(key)[1]
            entries[key] = value, size + _ENTRY_BYTES
            self._size += size + _ENTRY_BYTES
            while self._size > THRESHOLDS.cache_bytes and len(entries) > 1:
                self._size -= entries.popitem(last=False)[1][1]

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._size = 0

    def drop_generation(self, stamp: int) -> None:
        with self._lock:
            for key in list(dict.keys(self._entries)):
                if key[0] == stamp:
                    self._size -= self._entries.pop(key)[1]
