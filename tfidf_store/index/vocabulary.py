"""Which number each token has."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain, count, filterfalse
from typing import Any

from tfidf_store.arrays import Ints
from tfidf_store.database.sql import Sql
from tfidf_store.tables import tokens

_MAX_REMEMBERED = 200_000


class SettledNumbers:
    """The numbers of settled tokens, looked up as needed. They hold for as long as one snapshot does."""

    def __init__(self) -> None:
        self._known: dict[str, int | str] = {}

    def of(self, sql: Sql, names: list[str]) -> list[int | str]:
        """Return each token's number, or its name if it is not settled."""
        known = self._known
        if len(known) > _MAX_REMEMBERED:
            known.clear()
        found: list[Any] = list(map(known.get, names))
        if None not in found:
            return found
        unknown = [name for name, value in zip(names, found, strict=True) if value is None]
        known.update(zip(unknown, tokens.numbers_or_names(sql, unknown), strict=True))
        return list(map(known.__getitem__, names))

    def follow(self, added: dict[str, int], removed: Collection[str]) -> None:
        """Make the numbers hold for the next snapshot, given how its tokens differ."""
        if len(added) + len(removed) > _MAX_REMEMBERED:
            self._known.clear()
        else:
            self._known.update(chain(zip(removed, removed, strict=True), added.items()))


class Vocabulary:
    """The settled tokens, and the new ones since.

    A new token takes the lowest free number. A reader's numbers for them hold until the next settlement.
    """

    def __init__(self, settled_df: Ints, settled: SettledNumbers) -> None:
        free: list[int] = (settled_df == 0).nonzero()[0].tolist()
        self.settled = settled
        self.new: dict[str, int] = defaultdict(chain(free, count(len(settled_df))).__next__)
        """To index it with a name is to give that name a number."""
        self._settled_size, self._settled_count = len(settled_df), len(settled_df) - len(free)
        self._words: tuple[list[str], list[int]] | None = None

    @property
    def size(self) -> int:
        """No token has this number or a higher one."""
        return max(self._settled_size, self._settled_count + len(self.new))

    def numbers(self, sql: Sql, names: list[str]) -> list[int | None]:
        """Return each token's number, or None if it has none."""
        return [self.new.get(each) if isinstance(each, str) else each for each in self.settled.of(sql, names)]

    def admit(self, sql: Sql, names: list[str]) -> list[int]:
        """Return each token's number, giving one to those that have none."""
        if not self._settled_count:
            return list(map(self.new.__getitem__, names))
        unknown = list(dict.fromkeys(filterfalse(self.new.__contains__, names)))
        settled = dict(zip(unknown, self.settled.of(sql, unknown), strict=True))
        return self.numbered(list(map(settled.get, names, names)))

    def numbered(self, held: list[int | str]) -> list[int]:
        """Put numbers in the place of the names, which are those of tokens that are not settled."""
        new = self.new
        return [new[each] if isinstance(each, str) else each for each in held]

    def names(self, sql: Sql, numbers: list[int]) -> list[str]:
        """Return the token that has each number."""
        found = tokens.names(sql, numbers)
        if len(found) < len(numbers):
            found |= {number: name for name, number in self.new.items()}
        return [found[number] for number in numbers]

    def starting_with(self, sql: Sql, prefix: str) -> list[tuple[str, int]]:
        """Return the words that have a prefix, with their numbers. Some may no longer be live."""
        new = [
            (name, number) for name, number in self.new.items() if name.startswith(prefix) and " " not in name
        ]
        return tokens.starting_with(sql, prefix) + new

    def words(self, sql: Sql) -> tuple[list[str], list[int]]:
        """Return the tokens that are no n-grams, and their numbers. Some may no longer be live."""
        names, numbers = self._words = self._words or tokens.everything(sql, with_ngrams=False)
        new = {name: number for name, number in self.new.items() if " " not in name}
        return [*names, *new], [*numbers, *new.values()]

    def everything(self, sql: Sql) -> tuple[list[str], list[int]]:
        """Return all tokens, and their numbers. Some may no longer be live."""
        names, numbers = tokens.everything(sql, with_ngrams=True)
        return [*names, *self.new], [*numbers, *self.new.values()]
