"""Which number each token has."""

from collections.abc import Iterable
from itertools import filterfalse

from tfidf_store.arrays import Ints
from tfidf_store.storage import tokens
from tfidf_store.storage.sql import Sql

_MAX_REMEMBERED = 200_000


class Vocabulary:
    """The settled tokens, looked up as needed, and the new ones since.

    A new token takes the lowest free number. A reader's numbers for them hold until the next settlement.
    """

    def __init__(self, settled_df: Ints) -> None:
        self.size = len(settled_df)
        self.new: dict[str, int] = {}
        self._settled: dict[str, int | None] = {}
        self._free: list[int] = (settled_df == 0).nonzero()[0][::-1].tolist()
        self._has_settled = len(self._free) < self.size
        self._everything: tuple[list[str], list[int]] | None = None

    def numbers(self, sql: Sql, names: list[str]) -> list[int | None]:
        """Return each token's number, or None if it has none."""
        if len(self._settled) > _MAX_REMEMBERED:
            self._settled = {}
        new, settled = self.new, self._settled
        if self._has_settled and (
            unknown := [name for name in names if name not in settled and name not in new]
        ):
            settled.update(zip(unknown, tokens.numbers(sql, unknown), strict=True))
        return [settled.get(name) if (number := new.get(name)) is None else number for name in names]

    def admit(self, sql: Sql, names: list[str]) -> list[int]:
        """Return each token's number, giving one to those that have none."""
        if not self._has_settled:
            return self._number_new(names)
        found = self.numbers(sql, names)
        fresh = iter(
            self._number_new(name for name, number in zip(names, found, strict=True) if number is None)
        )
        return [next(fresh) if number is None else number for number in found]

    def _number_new(self, names: Iterable[str]) -> list[int]:
        """Return the numbers of tokens that are known not to be settled."""
        listed, new, free = list(names), self.new, self._free
        fresh = list(dict.fromkeys(filterfalse(new.__contains__, listed)))
        numbers = [free.pop() for _ in range(min(len(free), len(fresh)))]
        start, self.size = self.size, self.size + len(fresh) - len(numbers)
        numbers += range(start, self.size)
        new.update(zip(fresh, numbers, strict=True))
        return numbers if len(fresh) == len(listed) else list(map(new.__getitem__, listed))

    def names(self, sql: Sql, numbers: list[int]) -> list[str]:
        """Return the token that has each number."""
        found = tokens.names(sql, numbers)
        if len(found) < len(numbers):
            found |= {number: name for name, number in self.new.items()}
        return [found[number] for number in numbers]

    def starting_with(self, sql: Sql, prefix: str) -> list[tuple[str, int]]:
        """Return the tokens that have a prefix, with their numbers. Some may no longer be live."""
        new = [(name, number) for name, number in self.new.items() if name.startswith(prefix)]
        return tokens.starting_with(sql, prefix) + new

    def everything(self, sql: Sql) -> tuple[list[str], list[int]]:
        """Return all tokens, and their numbers. Some may no longer be live."""
        self._everything = self._everything or tokens.everything(sql)
        names, numbers = self._everything
        return [*names, *self.new], [*numbers, *self.new.values()]
