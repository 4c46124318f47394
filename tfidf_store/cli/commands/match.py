"""The command that matches the records of two files, without a store."""

import csv
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Annotated, Any, NamedTuple

from typer import Argument, BadParameter

import tfidf_store
from tfidf_store import UnreadableFileError
from tfidf_store.cli import options
from tfidf_store.cli.options import MATCHING, option
from tfidf_store.cli.output import notice, print_json_array, print_text
from tfidf_store.cli.progress import progress_bar
from tfidf_store.cli.texts import STDIN
from tfidf_store.spreadsheets import as_cell
from tfidf_store.wording import counted

Record = dict[str, Any]
Pair = tuple[float | None, Record, Record | None]


class Side(NamedTuple):
    texts: list[str]
    records: list[Record]


def match(
    first: Annotated[str, Argument(metavar="A", help="A file of records, or - for standard input.")],
    second: Annotated[str | None, Argument(metavar="B", help="Where to look for each, if not in A.")] = None,
    *,
    on: Annotated[list[str], option(MATCHING, "--on FIELD", "The field to compare. Repeatable.")],
    b_on: Annotated[
        list[str] | None, option(MATCHING, "--b-on FIELD", "B's, if it has another name.")
    ] = None,
    limit: Annotated[int, option(MATCHING, "-n --limit N", "The most matches for a record.", min=1)] = 1,
    min_score: options.MinScore = None,
    encoding: Annotated[str | None, option(None, "--encoding NAME", "Do not detect the encoding.")] = None,
    as_json: options.Json = False,
) -> None:
    """Pair each record of one file with the nearest of another, by spelling. It needs no store."""
    is_alone = second in (None, first) and not b_on
    if first == (second or first) == STDIN and not is_alone:
        raise BadParameter("standard input can be read only once; save it to a file")
    a = _read(first, on, "--on", encoding)
    b = a if is_alone else _read(second or first, b_on or on, "--b-on", encoding)
    ids = list(map(str, range(len(b.texts))))
    with tfidf_store.Store(":memory:", analyzer=tfidf_store.Analyzer(chars=3)) as store:
        store.add_many(tfidf_store.Document(text, id=id) for text, id in zip(b.texts, ids, strict=True))
        with progress_bar("Matching", "records") as progress:
            asked: dict[str, Any] = {"ids": ids} if is_alone else {"texts": a.texts}
            found = store.similar_many(**asked, limit=limit, min_score=min_score, progress=progress)
    pairs = _pairs(a, b, found)
    if as_json:
        print_json_array(dict(zip(("score", "a", "b"), pair, strict=True)) for pair in pairs)
    else:
        _print_csv(a, b, pairs)
    if unmatched := sum(not hits for hits in found):
        notice(f"no match for {unmatched:,} of {counted(len(found), 'record')}")


def _read(file: str, fields: list[str], flag: str, encoding: str | None) -> Side:
    with nullcontext(sys.stdin.buffer) if file == STDIN else open(file, "rb") as stream:
        try:
            read = list(tfidf_store.read_records(stream, text=fields, encoding=encoding))
        except UnreadableFileError as error:
            raise UnreadableFileError(str(error).replace("`text=`", flag)) from error
    if not read:
        raise UnreadableFileError(f"{file} has no records; check that it was saved whole")
    return Side([text for text, _ in read], [record for _, record in read])


def _pairs(a: Side, b: Side, found: "tfidf_store.Matches") -> Iterator[Pair]:
    for record, hits in zip(a.records, found, strict=True):
        yield from ((hit.score, record, b.records[int(hit.id)]) for hit in hits)
        if not hits:
            yield None, record, None


def _print_csv(a: Side, b: Side, pairs: Iterator[Pair]) -> None:
    a_keys, b_keys = (dict.fromkeys(key for record in side.records for key in record) for side in (a, b))
    writer = csv.writer(SimpleNamespace(write=print_text))
    writer.writerow(map(_cell, ["score", *(f"a.{key}" for key in a_keys), *(f"b.{key}" for key in b_keys)]))
    for score, left, right in pairs:
        shown = None if score is None else f"{score:.4f}"
        writer.writerow(map(_cell, [shown, *map(left.get, a_keys), *map((right or {}).get, b_keys)]))


def _cell(value: object) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return as_cell(text.encode(errors="replace").decode())  # JSON can hold half of a surrogate pair.
