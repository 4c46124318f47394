"""The documents that a search may return, whatever its words."""

from bisect import bisect_left
from functools import cached_property
from typing import Any

from tfidf_store.index.snapshot import Snapshot
from tfidf_store.kernel import PostingList, allowed_count, allowed_docs, list_of, mask_of
from tfidf_store.thresholds import THRESHOLDS

Lists = tuple[PostingList | None, ...]


class Selection:
    """Some live documents of one snapshot."""

    def __init__(self, snapshot: Snapshot, mask: bytes, docs: Any = None) -> None:
        self.mask = mask
        """A byte for each doc id: 1 if it is selected, else 0."""
        self.count = allowed_count(mask) if docs is None else len(docs)
        self._docs = docs
        self._flushed_count = snapshot.flushed_count

    @classmethod
    def of_docs(cls, snapshot: Snapshot, docs: Any) -> "Selection":
        """Select an ascending array of live doc ids."""
        return cls(snapshot, mask_of(docs, snapshot.doc_count), docs)

    def docs(self) -> Any:
        """Return the doc ids as an ascending array."""
        return allowed_docs(self.mask) if self._docs is None else self._docs[:]

    @cached_property
    def lists(self) -> Lists | None:
        """The documents as postings, if they are so few that a search should start from them."""
        if self.count > THRESHOLDS.leading_filter_share * len(self.mask):
            return None
        return lists_of(self.docs(), self._flushed_count)


def lists_of(docs: Any, flushed_count: int) -> Lists:
    """Return ascending doc ids as a list of the flushed documents and one of the recent."""
    split = bisect_left(docs, flushed_count)
    return tuple(list_of(part) if part else None for part in (docs[:split], docs[split:]))
