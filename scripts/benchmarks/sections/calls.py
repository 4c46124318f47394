"""The calls that both the wide and every-call sections time: those of release 0.1.0, and awkward queries.

The calls that 0.1.0 lacks are in newer_calls.py.
"""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tfidf_store import Document, Store

from ..children import CLI, python
from ..timing import seconds
from ..workload import Record, draw_runs, shuffled, words_of

CALL_SECONDS = 0.2
LONG_SECONDS = 5
MOST_REPETITIONS = 20
PROP_RECORDS = 200
FACETS = ["tenant", "shelf", "year"]

Call = Callable[[int], object]
"""Takes the number of the repetition, and varies its arguments with it."""
Arguments = Callable[[int], Sequence[str | Path]]


@dataclass
class Props:
    """The calls' arguments. They come from documents that the stores of every size hold."""

    records: Sequence[Record]
    queries: Sequence[str]

    @classmethod
    def drawn_from(cls, records: Sequence[Record]) -> Self:
        runs = draw_runs(records, 3, MOST_REPETITIONS)
        return cls(shuffled(records, PROP_RECORDS), [run.text for run in runs])

    def __post_init__(self) -> None:
        counts = Counter(word for record in self.records for word in words_of(record.text))
        self.words = [word for word, _ in counts.most_common()]

    def id(self, n: int) -> str:
        return self.records[n % len(self.records)].id

    def text(self, n: int) -> str:
        return self.records[n % len(self.records)].text

    def query(self, n: int) -> str:
        return self.queries[n % len(self.queries)]

    def word(self, n: int) -> str:
        return self.words[n % len(self.words)]

    def common(self, n: int, count: int = 3) -> str:
        return " ".join(map(self.word, range(n, n + count)))


def repeated(call: Call) -> list[float]:
    """Return the seconds of the first call, and of as many more as there is time for."""
    times = [seconds(call, 0)]
    while len(times) < MOST_REPETITIONS and sum(times[1:]) < CALL_SECONDS and times[0] < LONG_SECONDS:
        times.append(seconds(call, len(times)))
    return times


def small_calls(store: Store, path: Path, props: Props) -> dict[str, Call]:
    """Calls about one document or token, which should cost about the same in any store."""

    def transaction(n: int) -> None:
        with store.transaction():
            for step in range(10):
                store.add(props.text(n + step))

    def using(n: int) -> None:
        with closing(sqlite3.connect(path)) as connection:
            store.using(connection).get(props.id(n))

    return {
        "open and close": lambda _: Store(path).close(),
        "using, then get": using,
        "get": lambda n: store.get(props.id(n)),
        "file_id": lambda _: store.file_id(path.with_name("note.txt")),
        "len": lambda _: len(store),
        "in": lambda n: props.id(n) in store,
        "df": lambda n: store.df(props.word(n)),
        "idf": lambda n: store.idf(props.word(n)),
        "vector": lambda n: store.vector(props.id(n)),
        "keywords": lambda n: store.keywords(props.id(n)),
        "similarity": lambda n: store.similarity(props.id(n), props.id(n + 1)),
        "explain": lambda n: store.explain(props.query(n), props.id(n)),
        "add": lambda n: store.add(props.text(n)),
        "add, in chunks": lambda n: store.add(props.text(n), id=f"chunked-{n}", chunk=50),
        "add, replacing": lambda n: store.add(f"{props.text(n)} edited{n}", id=props.id(n)),
        "add, then remove": lambda n: store.remove(store.add(props.text(n))),
        "add_many of 10": lambda n: store.add_many(Document(props.text(n + step)) for step in range(10)),
        "transaction of 10 adds": transaction,
        "set_metadata": lambda n: store.set_metadata(props.id(n), {"tenant": "large", "number": n}),
    }


def search_calls(store: Store, props: Props) -> dict[str, Call]:
    def search(query: Callable[[int], str] = props.query, **options: Any) -> Call:
        return lambda n: store.search(query(n), **options)

    allowed = [f"unknown-{n}" for n in range(100_000)] + [record.id for record in props.records]
    return {
        "search": search(),
        **{f"search, {name}": search(ranking=name) for name in ("bm25", "classic", "sklearn")},
        "search, common words": search(props.common),
        "search, all of common words": search(props.common, match="all"),
        "search, phrase of common words": search(lambda n: f'"{props.common(n, 2)}"'),
        "search, excluding a common word": search(lambda n: f"{props.query(n)} -{props.word(n)}"),
        "search, 1,000 words": search(lambda n: props.common(n, 1000)),
        "search, one-letter prefix": search(lambda n: f"{props.word(n)[0]}*"),
        "search, limit 1,000": search(props.common, limit=1000),
        "search, offset 5,000": search(props.common, offset=5000),
        "search, min_score": search(min_score=0.2),
        "search, order_by": search(props.common, order_by="-number"),
        "search, per_source": search(props.common, per_source=1),
        "search, expand": search(expand=True),
        "search, same filter": search(where={"tenant": "medium"}),
        "search, new filter": lambda n: store.search(props.query(n), where={"number": {"$gte": n}}),
        "search, 100,000 allowed ids": search(where={"$id": {"$in": allowed}}),
        "search, with snippets": lambda n: [hit.snippet for hit in store.search(props.query(n))],
        "search_many of 10": lambda n: store.search_many([props.query(n + step) for step in range(10)]),
        "add, then search": lambda n: (store.add(props.text(n)), store.search(props.query(n))),
    }


def whole_store_calls(store: Store, path: Path, props: Props) -> dict[str, Call]:
    return {
        "count": lambda n: store.count(props.common(n)),
        "count, filtered": lambda n: store.count(where={"number": {"$gte": n}}),
        "facets": lambda n: store.facets("tenant", props.common(n)),
        "complete": lambda n: store.complete(props.word(n)[0]),
        "complete, filtered": lambda n: store.complete(props.word(n)[0], where={"tenant": "medium"}),
        "suggest": lambda n: store.suggest(f"{props.query(n)}q"),
        "postings": lambda n: store.postings(props.word(n)),
        "similar": lambda n: store.similar(props.id(n)),
        "similar to a text": lambda n: store.similar(text=props.text(n)),
        "documents": lambda _: sum(1 for _ in store.documents()),
        "documents, filtered": lambda _: list(store.documents(where={"tenant": "small"})),
        "remove, filtered": lambda n: store.remove(where={"number": -1 - n}),
        "vocabulary": lambda _: store.vocabulary(min_df=2),
        "matrix": lambda _: store.matrix(),
        "duplicates": lambda _: store.duplicates(),
        "add_files": lambda n: store.add_files(note(path, props, n)),
        "sync": lambda n: store.sync(note(path, props, n).parent),
        "import_records of 100": lambda n: store.import_records(records_file(path, props, n)),
        "export": lambda _: store.export(os.devnull),
        "ids": lambda _: store.ids(),
        "stats": lambda _: store.stats(),
        "check": lambda _: store.check(),
        "backup": lambda _: store.backup(vacant(path.with_name("backup.db"))),
    }


def commands(path: Path, props: Props) -> dict[str, Call]:
    def new_document(n: int) -> str:
        with Store(path) as store:
            return store.add(props.text(n))

    arguments: dict[str, Arguments] = {
        **dict.fromkeys(("search", "count", "analyze"), lambda n: [props.query(n)]),
        **dict.fromkeys(("get", "keywords", "vector", "similar"), lambda n: [props.id(n)]),
        "facets": lambda n: ["tenant", props.common(n)],
        "complete": lambda n: [props.word(n)[0]],
        "suggest": lambda n: [f"{props.query(n)}q"],
        "explain": lambda n: [props.query(n), props.id(n)],
        "similarity": lambda n: [props.id(n), props.id(n + 1)],
        "postings": lambda n: [props.word(n)],
        "add": lambda n: [note(path, props, n)],
        "sync": lambda n: [note(path, props, n).parent],
        "import": lambda n: [records_file(path, props, n)],
        "set-metadata": lambda n: [props.id(n), f"number={n}"],
        "remove": lambda n: [new_document(n)],
        "backup": lambda _: [vacant(path.with_name("backup.db"))],
        **dict.fromkeys(
            ("init", "list", "export", "vocabulary", "stats", "duplicates", "check"), lambda _: []
        ),
    }
    return command_calls(path, arguments)


def rebuilding_calls(store: Store, path: Path) -> dict[str, Call]:
    methods: dict[str, Call] = {"optimize": lambda _: store.optimize(), "reindex": lambda _: store.reindex()}
    return methods | command_calls(path, dict.fromkeys(methods, lambda _: []))


def command_calls(path: Path, arguments: dict[str, Arguments]) -> dict[str, Call]:
    def command(name: str) -> Call:
        return lambda n: python(*CLI, name, *arguments[name](n), "--db", path)

    return {f"tfidf-store {name}": command(name) for name in arguments}


def records_file(path: Path, props: Props, n: int) -> Path:
    """Write a hundred records into a file beside the store."""
    file = path.with_name("records.jsonl")
    records = ({"id": f"record-{step}", "text": props.text(n + step)[:10_000]} for step in range(100))
    file.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    return file


def note(path: Path, props: Props, n: int) -> Path:
    """Write a new text into the one file of a folder beside the store."""
    file = path.with_name("notes") / "note.txt"
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"{props.text(n)} note{n}", encoding="utf-8")
    return file


def vacant(path: Path) -> Path:
    path.unlink(missing_ok=True)
    return path
