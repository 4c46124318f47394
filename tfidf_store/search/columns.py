"""One field of every document, held as a code for each slot, so that a filter is array work."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

import numpy as np

from tfidf_store.arrays import NO_INTS, Ints, Mask, extended
from tfidf_store.index.state import Index
from tfidf_store.query.filters import OWN_FIELDS, Test, value_key
from tfidf_store.tables import documents

MISSING = 0
_UNREAD = -1
_SLOTS_PER_READ = 20_000


class Column:
    """Equal values share a code. A document's value is read when it is first asked for."""

    def __init__(self, index: Index, field: str) -> None:
        self._index = index
        self._field = field
        self._path = field.split(".")
        self._codes: Ints = NO_INTS
        self._edits_seen = len(index.edited)
        self.values: list[Any] = [None]
        """The value that has each code."""
        self._code_of: dict[Hashable, int] = {}
        self._holders: dict[Hashable, list[int]] = defaultdict(list)
        self._sorted: dict[bool, list[Any]] = {False: [], True: []}  # Numbers, and strings.
        self._sorted_codes: dict[bool, Ints] = {}

    def codes(self, slots: Ints) -> Ints:
        """Return the code in each of these slots."""
        index = self._index
        self._codes = extended(self._codes, np.full(index.slot_count - len(self._codes), _UNREAD))
        self._codes[index.edited[self._edits_seen :]] = _UNREAD
        self._edits_seen = len(index.edited)
        unread = slots[self._codes.take(slots) == _UNREAD]
        for start in range(0, len(unread), _SLOTS_PER_READ):
            batch = unread[start : start + _SLOTS_PER_READ]
            self._codes[batch] = self._read(index.documents[batch].tolist())
        return self._codes.take(slots)

    def passes(self, test: Test, slots: Ints) -> Mask:
        """Say of each of these slots whether its value passes."""
        codes = self.codes(slots)
        if test.operator == "$exists":
            return codes > MISSING
        is_passing = np.zeros(len(self.values), bool)
        is_passing[self._passing_codes(test)] = True
        return is_passing.take(codes)

    def ranks(self, slots: Ints, descending: bool) -> Ints:
        """Return ranks that sort numbers, then strings, then false and true. Anything else comes last."""
        codes = self.codes(slots)
        flags = [self._code_of[key] for key in map(value_key, (False, True)) if key in self._code_of]
        ascending = np.concatenate((self._in_order(False), self._in_order(True), np.array(flags, np.int32)))
        ranks = np.full(len(self.values), len(ascending))
        ranks[ascending[::-1] if descending else ascending] = np.arange(len(ascending))
        found: Ints = ranks.take(codes)
        return found

    def _passing_codes(self, test: Test) -> Ints | list[int]:
        _, operator, operand = test
        if operator == "$in":
            return [self._code_of[key] for key in self._code_of.keys() & operand]
        if operator == "$contains":
            return self._holders.get(operand, [])
        is_text = isinstance(operand, str)
        codes = self._in_order(is_text)
        split = (bisect_right if operator in ("$gt", "$lte") else bisect_left)(self._sorted[is_text], operand)
        return codes[split:] if operator in ("$gt", "$gte") else codes[:split]

    def _in_order(self, is_text: bool) -> Ints:
        values = self._sorted[is_text]
        if len(self._sorted_codes.get(is_text, ())) != len(values):
            values.sort()
            self._sorted_codes[is_text] = np.fromiter(map(self._code_of.__getitem__, values), np.int32)
        return self._sorted_codes.get(is_text, NO_INTS)

    def _read(self, numbers: list[int]) -> list[int]:
        field, sql = self._field, self._index.sql
        if field in OWN_FIELDS:
            names = documents.field_values(sql, "id" if field == "$id" else "source", numbers)
            return [MISSING if name is None else self._code(name) for name in names]
        return [
            self._code(metadata[field]) if metadata and field in metadata else self._nested_code(metadata)
            for metadata in documents.field_values(sql, "metadata", numbers)
        ]

    def _nested_code(self, value: Any) -> int:
        for step in self._path:
            if not isinstance(value, dict) or step not in value:
                return MISSING
            value = value[step]
        return self._code(value)

    def _code(self, value: Any) -> int:
        key = value_key(value)
        if (code := self._code_of.get(key)) is None:
            code = self._code_of[key] = len(self.values)
            self.values.append(value)
            if isinstance(value, list):
                for item in set(map(value_key, value)):
                    self._holders[item].append(code)
            elif not isinstance(key, tuple):
                self._sorted[isinstance(value, str)].append(value)
        return code
