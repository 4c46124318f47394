"""The pairs that `duplicates` finds. 5,000 copies make 12 million pairs, so they are spelt out on demand."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import overload

import numpy as np

from tfidf_store.arrays import Floats, Ints, bounds_of

Pair = tuple[str, str, float]


class Duplicates(Sequence[Pair]):
    """A sequence of `(id_a, id_b, score)`, closest first, with the older document first in each.

    Documents with the same vector share a row. A link joins two rows, or a row of copies to itself.
    """

    def __init__(self, ids: list[str], rows: Ints, firsts: Ints, seconds: Ints, scores: Floats) -> None:
        self._ids = ids
        self._rows = rows
        self._members: dict[int, list[int]] = {}
        for member, row in enumerate(rows.tolist()):
            self._members.setdefault(row, []).append(member)
        order = np.argsort(-scores.round(12), kind="stable")
        self._firsts, self._seconds, self._scores = firsts[order], seconds[order], scores[order]
        sizes = np.bincount(rows)
        own, other = sizes[self._firsts], sizes[self._seconds]
        self._bounds = bounds_of(np.where(self._firsts == self._seconds, own * (own - 1) // 2, own * other))

    def groups(self) -> list[list[str]]:
        """Return the sets of documents that pairs connect, the largest first, each oldest first."""
        leaders = np.arange(self._rows.max(initial=0) + 1, dtype=np.int32)
        while (leaders[self._firsts] != leaders[self._seconds]).any():
            first, second = leaders[self._firsts], leaders[self._seconds]
            np.minimum.at(leaders, np.maximum(first, second), np.minimum(first, second))
            while (leaders != leaders[leaders]).any():
                leaders = leaders[leaders]
        groups: dict[int, list[str]] = {}
        for id, leader in zip(self._ids, leaders[self._rows].tolist(), strict=True):
            groups.setdefault(leader, []).append(id)
        return sorted(groups.values(), key=len, reverse=True)

    def __len__(self) -> int:
        return int(self._bounds[-1])

    def __iter__(self) -> Iterator[Pair]:
        return self._starting_at(0)

    @overload
    def __getitem__(self, place: int) -> Pair: ...

    @overload
    def __getitem__(self, place: slice) -> list[Pair]: ...

    def __getitem__(self, place: int | slice) -> Pair | list[Pair]:
        wanted = range(len(self))[place]
        if isinstance(wanted, int):
            return next(self._starting_at(wanted))
        forward = wanted if wanted.step > 0 else wanted[::-1]
        pairs = (
            list(islice(self._starting_at(forward.start), 0, len(forward) * forward.step, forward.step))
            if forward
            else []
        )
        return pairs if wanted.step > 0 else pairs[::-1]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and all(map(tuple.__eq__, self, other))

    def __repr__(self) -> str:
        return f"Duplicates({self[:3]!r}{f' and {len(self) - 3:,} more' if len(self) > 3 else ''})"

    def _starting_at(self, place: int) -> Iterator[Pair]:
        link = int(self._bounds.searchsorted(place, "right")) - 1
        return islice(self._of_links(link), place - int(self._bounds[link]), None)

    def _of_links(self, start: int) -> Iterator[Pair]:
        ids, members = self._ids, self._members
        for low in range(start, len(self._scores), 1024):
            links = (
                column[low : low + 1024].tolist() for column in (self._firsts, self._seconds, self._scores)
            )
            for first, second, score in zip(*links, strict=True):
                for a, b in (
                    combinations(members[first], 2)
                    if first == second
                    else product(members[first], members[second])
                ):
                    yield (ids[a], ids[b], score) if a < b else (ids[b], ids[a], score)
