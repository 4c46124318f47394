"""Filters as masks over the slots. A mask is kept, and after a write only the changed slots are tested."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from tfidf_store.arrays import Ints, Mask, grown
from tfidf_store.index.state import Index
from tfidf_store.query.filters import OWN_FIELDS, Filter, Test
from tfidf_store.search.columns import MISSING, Column
from tfidf_store.search.selection import EVERYTHING, Selection
from tfidf_store.tables import documents

_MASK_BYTES = 32 << 20
_MAX_MASKS = 512
_MAX_COLUMNS = 16
_CALL_COST = 5000
_EARNED_SHARE = 1 / 4
_LISTED_SHARE = 1 / 16


@dataclass
class _Kept:
    mask: Mask
    selection: Selection = EVERYTHING
    version: int = -1
    edits_seen: int = 0


class Filters:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._columns: dict[str, Column] = {}
        self._kept: dict[Filter, _Kept] = {}
        self._spent: Counter[int] = Counter()

    def selection(self, where: Filter | None) -> Selection:
        """Return the slots that pass."""
        if where is None:
            return EVERYTHING
        index = self._index
        kept = self._kept.pop(where, None) or _Kept(np.zeros(0, bool))
        self._kept[where] = kept
        if kept.version != index.version:
            self._update(kept, where)
        return kept.selection

    def has_mask(self, where: Filter) -> bool:
        return where in self._kept

    def earns_mask(self, where: Filter, matches: int) -> bool:
        """Say whether to test every document, and not just one search's matches.

        A filter earns its mask once testing matches has cost a good part of what the mask would.
        """
        if len(self._spent) > _MAX_MASKS:
            self._spent.clear()
        self._spent[hash(where)] += matches + _CALL_COST
        return self._spent[hash(where)] > _EARNED_SHARE * self._index.slot_count

    def passing_documents(self, where: Filter, among: list[int] | None) -> list[int]:
        """Return the numbers of the documents that pass, of some or of all."""
        index = self._index
        slots = index.live_slots() if among is None else index.slots_of(among)
        numbers: list[int] = index.documents[slots[self.passes(where, slots)]].tolist()
        return numbers

    def passes(self, where: Filter, slots: Ints) -> Mask:
        """Say of each of these live slots whether it passes."""
        if isinstance(where, Test):
            if where.field in OWN_FIELDS and where.operator == "$in" and len(where.operand) < len(slots):
                return self._looked_up(where, slots)
            return self.column(where.field).passes(where, slots)
        if where.operator == "$not":
            return ~self.passes(where.parts[0], slots)
        # Each part is asked only about the slots that the earlier ones left open.
        decisive = where.operator == "$or"
        answers, undecided = np.full(len(slots), not decisive), np.arange(len(slots))
        for part in where.parts:
            is_decided = self.passes(part, slots[undecided]) == decisive
            answers[undecided[is_decided]] = decisive
            undecided = undecided[~is_decided]
        return answers

    def column(self, field: str) -> Column:
        column = self._columns.pop(field, None) or Column(self._index, field)
        self._columns[field] = column
        if len(self._columns) > _MAX_COLUMNS:
            del self._columns[next(iter(self._columns))]
        return column

    def facets(self, field: str, slots: Ints) -> dict[Any, int]:
        """Count the documents that have each value, or hold it in a list. The commonest come first."""
        column = self.column(field)
        totals = np.bincount(column.codes(slots), minlength=1)
        totals[MISSING] = 0
        counts: Counter[Any] = Counter()
        for code, total in zip(totals.nonzero()[0].tolist(), totals[totals > 0].tolist(), strict=True):
            value = column.values[code]
            for item in dict.fromkeys(filter(_is_scalar, value if isinstance(value, list) else [value])):
                counts[item] += total
        return dict(sorted(counts.items(), key=lambda pair: (-pair[1], str(pair[0]))))

    def _update(self, kept: _Kept, where: Filter) -> None:
        index = self._index
        changed = np.arange(len(kept.mask), index.slot_count)
        if len(kept.mask) and kept.edits_seen < len(index.edited):
            changed = np.append(changed, index.edited[kept.edits_seen :])
        changed = changed[index.is_live.take(changed)]
        mask = kept.mask = grown(kept.mask, index.slot_count)
        mask[changed] = self.passes(where, changed)
        listed = None
        if np.count_nonzero(mask) <= _LISTED_SHARE * len(mask):
            listed = mask.nonzero()[0]
            listed = listed[index.is_live.take(listed)]
        kept.selection, kept.version, kept.edits_seen = (
            Selection(mask, listed),
            index.version,
            len(index.edited),
        )
        while len(self._kept) > max(1, min(_MAX_MASKS, _MASK_BYTES // (len(mask) + 1))):
            del self._kept[next(iter(self._kept))]

    def _looked_up(self, test: Test, slots: Ints) -> Mask:
        """Ids and sources have SQL indexes, which beat reading the field of every document."""
        index = self._index
        numbers = documents.having(index.sql, "id" if test.field == "$id" else "source", test.operand)
        is_listed = np.zeros(index.slot_count, bool)
        is_listed[index.slots_of(numbers)] = True
        return is_listed.take(slots)


def _is_scalar(value: object) -> bool:
    return not isinstance(value, list | dict)
