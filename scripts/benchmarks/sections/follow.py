"""A followed table, beside an FTS5 table that triggers keep in step, as SQLite's manual shows."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path

from tfidf_store import Document, Store

from ..bench import Bench
from ..engines.base import TOP
from ..report import OURS, Row, compare
from ..timing import best_of, seconds
from ..workload import Query, shuffled

UPDATED_ROWS = 10_000
_FTS5 = """
CREATE VIRTUAL TABLE fts USING fts5(body, content=issues, content_rowid=id, tokenize='porter unicode61');
INSERT INTO fts (fts) VALUES ('rebuild');
CREATE TRIGGER updated AFTER UPDATE ON issues BEGIN
    INSERT INTO fts (fts, rowid, body) VALUES ('delete', OLD.id, OLD.body);
    INSERT INTO fts (rowid, body) VALUES (NEW.id, NEW.body);
END;
"""


def follow(bench: Bench) -> Iterator[Row]:
    queries = next(iter(bench.query_sets.values()))
    rounds = 1 + bench.options.passes
    with bench.scratch() as folder, ExitStack() as stack:
        ours, theirs = (stack.enter_context(closing(_app(bench, folder / name))) for name in ("ours", "fts5"))
        theirs.executescript(_FTS5)
        store = stack.enter_context(Store(folder / "ours", install=True))
        store.follow("issues", text="body")

        plain = store.collection("plain")
        plain.add_many(Document(record.text, id=str(record.number)) for record in bench.records)
        store.optimize()  # So that the two indexes are alike.
        passes = {OURS: partial(seconds, _search_all, store, queries)}
        passes["not following"] = partial(seconds, _search_all, plain, queries)
        each = {name: best / len(queries) for name, best in best_of(passes, 5 * rounds).items()}
        yield compare("a search with nothing queued", "µs", each)

        ids = [record.number for record in shuffled(bench.records, UPDATED_ROWS)]
        trials = {
            OURS: _trial(bench, ours, ids, lambda: store.search(queries[0].typed, limit=TOP)),
            "fts5": _trial(bench, theirs, ids, partial(_search_fts5, theirs, queries[0])),
        }
        yield compare(f"update {len(ids):,} rows, then search", "ms", best_of(trials, rounds))


def _app(bench: Bench, path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path)
    connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE issues (id INTEGER PRIMARY KEY, body)")
    with connection:
        connection.executemany(
            "INSERT INTO issues VALUES (?, ?)", [(r.number, r.text) for r in bench.records]
        )
    return connection


def _trial(
    bench: Bench, connection: sqlite3.Connection, ids: list[int], search: Callable[[], object]
) -> Callable[[], float]:
    """Each round gives the rows the texts of other records."""
    shifts, records = count(1), bench.records

    def update_and_search(rows: list[tuple[str, int]]) -> None:
        with connection:
            connection.executemany("UPDATE issues SET body = ? WHERE id = ?", rows)
        search()

    def run() -> float:
        shift = next(shifts)
        return seconds(update_and_search, [(records[(id + shift) % len(records)].text, id) for id in ids])

    return run


def _search_all(store: Store, queries: list[Query]) -> None:
    for query in queries:
        store.search(query.typed, limit=TOP)


def _search_fts5(connection: sqlite3.Connection, query: Query) -> object:
    expression = " OR ".join(f'"{word}"' for word in query.words)
    statement = "SELECT rowid, body FROM fts WHERE fts MATCH ? ORDER BY rank LIMIT ?"
    return connection.execute(statement, [expression, TOP]).fetchall()
