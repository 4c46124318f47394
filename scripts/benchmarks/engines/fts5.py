"""SQLite's FTS5, as durable as we are. It is given each record's rowid, so it never looks up an id."""

import sqlite3
from collections.abc import Sequence

from ..workload import Query, Record
from .base import TOP, DurableEngine, Hits

INSERT = "INSERT INTO documents (rowid, id, text) VALUES (?, ?, ?)"
# This reads ids for the best alone, and measured a third faster than the manual's ORDER BY rank.
SEARCH = """
    SELECT id, best.score FROM (
        SELECT documents.rowid AS number, -bm25(documents) AS score FROM documents {filter}
        WHERE documents MATCH :match ORDER BY score DESC LIMIT :limit
    ) AS best CROSS JOIN documents ON documents.rowid = best.number ORDER BY best.score DESC
"""
FILTER = "CROSS JOIN tenants ON tenants.number = documents.rowid AND tenant = :tenant"
JOINERS = {"any": " OR ", "all": " AND ", "phrase": " + "}


class Fts5(DurableEngine):
    slow = True

    def load(self, records: Sequence[Record]) -> None:
        tokenizer = "porter unicode61" if self.english else "unicode61"
        with self:
            run, run_many = self._connection.execute, self._connection.executemany
            run("BEGIN")
            run(f"CREATE VIRTUAL TABLE documents USING fts5(id UNINDEXED, text, tokenize='{tokenizer}')")
            run_many(INSERT, records)
            if self.variant == "tagged":
                run("CREATE TABLE tenants (number INTEGER PRIMARY KEY, tenant TEXT)")
                run_many("INSERT INTO tenants VALUES (?, ?)", ((r.number, r.tenant) for r in records))
            run("COMMIT")

    def open(self) -> None:
        self._connection = sqlite3.connect(self.folder / "fts5.db", isolation_level=None)
        self._connection.execute("PRAGMA journal_mode = WAL")
        self._connection.execute("PRAGMA synchronous = FULL")

    def search(self, query: Query, limit: int = TOP) -> Hits:
        expression = JOINERS[query.match].join(f'"{word}"' for word in query.words)
        statement = SEARCH.format(filter=FILTER if query.tenant else "")
        values = {"match": expression, "tenant": query.tenant, "limit": limit}
        return self._connection.execute(statement, values).fetchall()

    def add(self, record: Record) -> None:
        self._connection.execute(INSERT, record)

    def replace(self, record: Record) -> None:
        update = "UPDATE documents SET text = ? WHERE rowid = ?"
        self._connection.execute(update, (record.text, record.number))

    def remove(self, record: Record) -> None:
        self._connection.execute("DELETE FROM documents WHERE rowid = ?", (record.number,))

    def close(self) -> None:
        self._connection.close()
