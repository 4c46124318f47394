"""The rows of a CSV or TSV file, as spreadsheets and people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from tfidf_store.models import MAX_DOCUMENT_CHARACTERS
from tfidf_store.readers.records.blocks import MAX_RECORD_CHARACTERS, BadRecordError, record_too_large

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 50
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")

TextKeys = Callable[[list[str]], list[str]]
"""Picks the cells of a header that name the text's columns."""


class _Shape(NamedTuple):
    """How a file reads with one delimiter."""

    options: dict[str, Any]
    rows_above_header: int
    fit: tuple[bool, bool, int]


class Table(NamedTuple):
    names: list[str]
    delimiter: str
    rows: Iterator[tuple[int, dict[str, str]]]
    """The line on which each row begins, and the row."""


def read_table(head: str, blocks: Iterator[str], text_keys: TextKeys) -> Table:
    """Read as far as the header. The first block, `head`, settles how to read."""
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))
    shape = max((_shape(head, delimiter, text_keys) for delimiter in _DELIMITERS), key=lambda s: s.fit)
    rows = islice(_filled_rows(_lines(blocks), shape.options), shape.rows_above_header, None)
    _, header = next(rows, (0, []))
    names, delimiter = _column_names(header), shape.options["delimiter"]
    return Table(names, delimiter, _named_rows(rows, header, delimiter, text_keys))


def _named_rows(
    rows: Iterator[tuple[int, list[str]]], header: list[str], delimiter: str, text_keys: TextKeys
) -> Iterator[tuple[int, dict[str, str]]]:
    names = _column_names(header)
    unnamed = [name for name, cell in zip(names, header, strict=True) if not cell.strip()]
    fewest_cells = min((names.index(key) + 1 for key in text_keys(names)), default=0)

    for line, cells in rows:
        if delimiter == "\t" and _share_of_rows(cells, len(names)) > 1 / 2:
            raise BadRecordError(
                "a quoted cell takes in the rows after it; remove the quote, or save the file as CSV",
                line,
            )
        if len(cells) < fewest_cells:
            raise BadRecordError(
                f"the row ends at cell {len(cells)} of {len(names)}, before its text; complete or remove it",
                line,
            )
        if len(cells) > len(names) and _width(cells) > len(names):
            raise BadRecordError(
                f"{_width(cells)} cells, but the header has {len(names)};"
                f" put quotes around a cell that holds {delimiter!r}",
                line,
            )
        if cells != header:  # Files that were joined repeat it.
            row = dict(zip(names, cells, strict=False))
            for name in unnamed:
                if row.get(name) == "":
                    del row[name]
            yield line, row


def _shape(head: str, delimiter: str, text_keys: TextKeys) -> _Shape:
    options: dict[str, Any] = {"delimiter": delimiter}
    if delimiter == "\t" and _has_bare_quotes(head):
        options["quoting"] = csv.QUOTE_NONE
    rows = list(islice(filter(_width, csv.reader(io.StringIO(head, newline=""), **options)), _SAMPLE_ROWS))
    if not rows:
        return _Shape(options, 0, (False, False, 0))

    # Title lines above the header stop short of the table's last column.
    [(usual_width, _)] = Counter(map(_width, reversed(rows))).most_common(1)
    above, header = next(
        (n, row) for n, row in enumerate(rows) if text_keys(row) or _width(row) >= usual_width
    )
    options["skipinitialspace"] = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    agreeing = sum(len(row) == len(header) for row in rows)
    return _Shape(options, above, (bool(text_keys(header)), len(header) > 1, agreeing))


def _has_bare_quotes(head: str) -> bool:
    """Spreadsheets quote TSV cells as in CSV. Most programs do not, and a quote is then just a character."""
    widths = Counter(
        line.count("\t") + 1 for line in head.split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS] if "\t" in line
    )
    width = max(widths, key=widths.__getitem__, default=0)
    rows = csv.reader(io.StringIO(head, newline=""), delimiter="\t", strict=True)
    try:
        return any(_share_of_rows(cells, width) == 1 for cells in rows)
    except csv.Error as error:
        return "expected after" in str(error)


def _share_of_rows(cells: list[str], width: int) -> float:
    """Return the share of a TSV row's further lines that are whole rows, as they are between stray quotes."""
    written = "\t".join(cells)
    if width < 2 or ("\n" not in written and "\r" not in written) or written.count("\t") < width:
        return 0
    lines = [line for line in _LINE.findall(written)[1:] if line.strip()]
    return sum(line.count("\t") + 1 == width and line[0] != "\t" for line in lines) / max(1, len(lines))


def _width(cells: list[str]) -> int:
    """Count the cells up to the last that holds something."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def _column_names(header: list[str]) -> list[str]:
    """Name every column, the unnamed and repeated ones by their position."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, start=1):
        name = cell.strip() or f"column_{position}"
        while name in names:
            name += f"_{position}"
        names[name] = None
    return list(names)


def _filled_rows(lines: Iterator[str], options: dict[str, Any]) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, strict=True, **options)
    line = 1
    try:
        for cells in reader:
            if _width(cells):
                yield line, cells
            line = reader.line_num + 1
    except BadRecordError as error:
        error.line = reader.line_num + 1
        raise
    except csv.Error as error:
        if "field limit" in str(error):
            reason = f"a cell is too large (over {MAX_DOCUMENT_CHARACTERS:,} characters); split it"
        else:
            reason = 'a quoted cell is not closed where it ends; close it, and write a quote inside it as ""'
        raise BadRecordError(reason, line) from None


def _lines(blocks: Iterator[str]) -> Iterator[str]:
    """Yield lines with their endings, which inside quotes are part of a cell."""
    unfinished: list[str] = []
    for block in blocks:
        # A last "\r" may be half of "\r\n", so it waits for the next block.
        end = max(block.rfind("\n"), block.rfind("\r", 0, -1)) + 1
        if end:
            yield from _LINE.findall("".join([*unfinished, block[:end]]))
            unfinished.clear()
        unfinished.append(block[end:])
        if sum(map(len, unfinished)) > MAX_RECORD_CHARACTERS:
            raise record_too_large()
    yield from _LINE.findall("".join(unfinished))
