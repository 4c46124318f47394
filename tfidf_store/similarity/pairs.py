"""The pairs that `duplicates` finds. 5,000 copies make 12 million pairs, so they are spelt out on demand."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, islice, product
from typing import Any, NamedTuple, overload

from tfidf_store.kernel import connected_rows
from tfidf_store.values import as_frame

Pair = tuple[str, str, float]


class Links(NamedTuple):
    """Documents with the same vector share a row. A link joins two rows, or a row of copies to itself."""

    firsts: "array[int]"
    seconds: "array[int]"
    scores: "array[float]"


class Duplicates(Sequence[Pair]):
    """A sequence of `(id_a, id_b, score)`, closest first, with the older document first in each."""

    def __init__(self, ids: list[str], rows: list[int], links: Links) -> None:
        """Take the documents that are in some pair, oldest first, and the row of each."""
        self._ids, self._rows, self._links = ids, rows, links
        self._members: dict[int, list[int]] = {}
        for member, row in enumerate(rows):
            self._members.setdefault(row, []).append(member)
        self._bounds = array("Q", accumulate(map(self._pair_count, links.firsts, links.seconds), initial=0))

    def groups(self) -> list[list[str]]:
        """Return the sets of documents that pairs connect, the largest first, each oldest first."""
        leaders = connected_rows(self._links.firsts, self._links.seconds, max(self._rows, default=0) + 1)
        groups: dict[int, list[str]] = {}
        for id, row in zip(self._ids, self._rows, strict=True):
            groups.setdefault(leaders[row], []).append(id)
        return sorted(groups.values(), key=len, reverse=True)

    def to_frame(self, library: str = "pandas") -> Any:
        """Return a pandas or polars frame with a row for each pair."""
        names = "id_a", "id_b", "score"
        return as_frame({name: [pair[at] for pair in self] for at, name in enumerate(names)}, library)

    def __len__(self) -> int:
        return self._bounds[-1]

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
        if not wanted:
            return []
        forward = wanted if wanted.step > 0 else wanted[::-1]
        pairs = list(islice(self._starting_at(forward.start), 0, len(forward) * forward.step, forward.step))
        return pairs if wanted.step > 0 else pairs[::-1]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Duplicates | list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"Duplicates({self[:3]!r}{f' and {len(self) - 3:,} more' if len(self) > 3 else ''})"

    def _pair_count(self, first: int, second: int) -> int:
        size = len(self._members[first])
        return size * (size - 1) // 2 if first == second else size * len(self._members[second])

    def _starting_at(self, place: int) -> Iterator[Pair]:
        link = bisect_right(self._bounds, place) - 1
        return islice(self._of_links(link), place - self._bounds[link], None)

    def _of_links(self, start: int) -> Iterator[Pair]:
        ids, members, (firsts, seconds, scores) = self._ids, self._members, self._links
        for link in range(start, len(scores)):
            own, other, score = members[firsts[link]], members[seconds[link]], scores[link]
            for a, b in combinations(own, 2) if own is other else product(own, other):
                yield (ids[a], ids[b], score) if a < b else (ids[b], ids[a], score)
