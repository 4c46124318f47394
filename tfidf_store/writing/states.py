"""What each collection of a file keeps between calls, for the collections that were used last."""

from collections import OrderedDict

from tfidf_store import forks
from tfidf_store.analysis.custom import TokenizerFunction
from tfidf_store.index.reader import Reader
from tfidf_store.writing.writer import WriterState

KEPT_COLLECTIONS = 100
"""Each holds its log and a tokenizer outside the cache: about a megabyte, and milliseconds to make again."""


class States:
    """A `Store` that is in use holds on to its own state, whatever becomes of it here."""

    def __init__(self, first: WriterState) -> None:
        self._cache = first.reader.cache
        self._kept = OrderedDict({first.name: first})
        self._tokenizers: dict[str, TokenizerFunction] = {}
        """A user's tokenizer cannot be read back from the file, so it outlives its state."""
        self._lock = forks.Lock()

    def of(self, name: str) -> WriterState:
        with self._lock:
            if name not in self._kept:
                self._kept[name] = WriterState(name, Reader(self._tokenizers.pop(name, None), self._cache))
            self._kept.move_to_end(name)
            if len(self._kept) > KEPT_COLLECTIONS:
                oldest, state = self._kept.popitem(last=False)
                if state.reader.tokenizer:
                    self._tokenizers[oldest] = state.reader.tokenizer
            return self._kept[name]

    def forget(self, name: str) -> None:
        with self._lock:
            self._kept.pop(name, None)
            self._tokenizers.pop(name, None)
