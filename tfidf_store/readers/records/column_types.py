"""How each column of a table is read, settled by all of its cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from tfidf_store.errors import InvalidInputError
from tfidf_store.readers.records.blocks import BadRecordError
from tfidf_store.readers.records.cells import DATE_ORDERS, DECIMAL_MARKS, ISO_DATE, Readings, readings
from tfidf_store.readers.values import Value, parse_value

CellReader = Callable[[str], Value]

_LEAST_SHARE = 0.9
"""The share of a column's cells with digits that must be numbers, or dates, for it to be read as such."""
_BATCH_ROWS = 1000
_KINDS = (DECIMAL_MARKS, DATE_ORDERS)
_DIGIT = re.compile(r"\d")
_CODE = re.compile(r"0[0-9]+")
_PLAIN_NUMBERS = re.compile(r"(?:(?:-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?)?\n)*+")
_ISO_DATES = re.compile(rf"(?:(?:{ISO_DATE.pattern}.*+)?\n)*+")


class Conventions(NamedTuple):
    """What the user has chosen for the columns whose cells are ambiguous."""

    decimal: str | None = None
    dates: str | None = None

    def check(self) -> None:
        if self.decimal not in (None, *DECIMAL_MARKS):
            raise InvalidInputError(f"`decimal=` is {self.decimal!r}; give the decimal mark, '.' or ','")
        if self.dates not in (None, *DATE_ORDERS):
            raise InvalidInputError(
                f"`dates=` is {self.dates!r}; give 'dmy' for day first, 'mdy' for month first"
            )


class _Column:
    """What the cells of a column have shown so far."""

    def __init__(self) -> None:
        self.has_codes = False
        self.kinds: Counter[tuple[str, str] | None] = Counter()
        self.units: set[str] = set()
        self.proven: set[str] = set()
        """The conventions that some cell fits alone."""
        self.ambiguous: tuple[int, str] | None = None
        """The line and the text of the first cell whose value depends on the convention."""
        self.without_century: tuple[int, str] | None = None
        """The same for the first date that may be in this century or the last."""

    def take(self, cells: list[str], lines: list[int]) -> None:
        if not self._take_at_once(cells):
            for cell, count in Counter(cells).items():
                if not _DIGIT.search(cell):
                    continue
                found = self._take(cell.strip(), count)
                if self.ambiguous is None and len(set(found.values.values())) > 1:
                    self.ambiguous = lines[cells.index(cell)], cell.strip()
                if self.without_century is None and found.lacks_century:
                    self.without_century = lines[cells.index(cell)], cell.strip()

    def _take_at_once(self, cells: list[str]) -> bool:
        """Most columns are written as programs write them, which one search of all the cells shows."""
        text, filled = "\n".join([*cells, ""]), len(cells) - cells.count("")
        if _ISO_DATES.fullmatch(text):
            self.kinds[DATE_ORDERS] += filled
        elif _PLAIN_NUMBERS.fullmatch(text) and ("." not in text or "." in self.proven):
            self.kinds[DECIMAL_MARKS] += filled
        else:
            return not _DIGIT.search(text)
        return True

    def _take(self, cell: str, count: int) -> Readings:
        """Count a cell that holds a digit, and return what it may mean."""
        self.has_codes |= bool(_CODE.fullmatch(cell))
        values, unit, _ = found = readings(cell)
        self.kinds[next((kind for kind in _KINDS if values.keys() & kind), None)] += count
        if unit:
            self.units.add(unit)
        if len(values) == 1:
            self.proven.update(values)
        return found

    @property
    def kind(self) -> tuple[str, str] | None:
        """The conventions of numbers or those of dates, if the column holds the one or the other."""
        kind, count = max(self.kinds.items(), key=lambda item: item[1], default=(None, 0))
        return kind if count >= _LEAST_SHARE * self.kinds.total() and len(self.units) <= 1 else None


def cell_readers(
    rows: Iterable[tuple[int, dict[str, str]]], names: list[str], given: Conventions, delimiter: str
) -> dict[str, CellReader]:
    """Go through a table's rows, and return the way to read the cells of each named column."""
    columns: dict[str, _Column] = defaultdict(_Column)
    rows = iter(rows)
    while batch := list(islice(rows, _BATCH_ROWS)):
        lines = [line for line, _ in batch]
        for name in names:
            columns[name].take([row.get(name, "") for _, row in batch], lines)
    in_file = {found for column in columns.values() if column.kind for found in column.proven}
    return {name: _reader(name, columns[name], in_file, given, delimiter) for name in names}


def _reader(name: str, column: _Column, in_file: set[str], given: Conventions, delimiter: str) -> CellReader:
    kind = column.kind
    if column.has_codes and kind is not DATE_ORDERS:
        return str
    if kind is None:
        return _plain
    if kind is DATE_ORDERS and column.without_century:
        line, cell = column.without_century
        raise BadRecordError(
            f"{cell!r} in the column {name!r} may be in this century or the last;"
            " write the column's years with four digits",
            line,
        )
    if column.ambiguous is None:
        return _converter(kind, None)

    line, cell = column.ambiguous
    option = given.dates if kind is DATE_ORDERS else given.decimal
    for evidence in (column.proven, {option}, in_file):
        if len(settled := set(kind) & evidence) == 1:
            return _converter(kind, settled.pop())
    if kind is DECIMAL_MARKS and "," not in cell and delimiter != ";" and not column.proven:
        return _converter(kind, ".")  # As programs write. Where the comma is decimal, semicolons delimit.

    first, second = (readings(cell).values[convention] for convention in kind)
    argument = "dates" if kind is DATE_ORDERS else "decimal"
    raise BadRecordError(
        f"{cell!r} in the column {name!r} is ambiguous;"
        f" give `{argument}={kind[0]!r}` to read it as {first}, or `{argument}={kind[1]!r}` for {second}",
        line,
    )


def _converter(kind: tuple[str, str], convention: str | None) -> CellReader:
    """A cell that does not fit the column's convention is read by the other, if it fits that."""
    first = convention or kind[0]

    def convert(cell: str) -> Value:
        if first == "." and not isinstance(number := parse_value(cell), str):
            return number
        if ISO_DATE.match(cell):
            return cell
        values = readings(cell.strip()).values
        return values.get(first, next(iter(values.values()))) if values else _plain(cell)

    return convert


def _plain(cell: str) -> Value:
    """A number is still one when padded to line up. Text keeps its spaces."""
    value = parse_value(cell.strip())
    return cell if isinstance(value, str) else value
