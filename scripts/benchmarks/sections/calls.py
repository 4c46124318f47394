"""The table of calls that the wide section times: every method, command and web request."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from starlette.testclient import TestClient

from tfidf_store import Document, Store
from tfidf_store.web import create_app

from ..children import CLI, python
from ..stand_in import stand_in
from ..workload import Record, draw_runs, shuffled, words_of

SAMPLED_RECORDS = 200
TOKEN = "benchmark-web-token"
FACETS = ["tenant", "shelf", "year"]
# How fast a cost may grow, as a power of the store's size, with room for noise and caches.
FLAT, LINEAR = 0.5, 1.3


class Samples:
    """The calls' arguments. They come from documents that the stores of every size hold."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = shuffled(records, SAMPLED_RECORDS)
        self.queries = [run.typed for run in draw_runs(records, 3, SAMPLED_RECORDS)]
        counts = Counter(word for record in self.records for word in words_of(record.text))
        self.words = [word for word, _ in counts.most_common()]
        self.allowed = [f"unknown-{n}" for n in range(100_000)] + [record.id for record in self.records]


class Scene:
    """A store, and arguments that vary with `n`, the number of the repetition."""

    def __init__(self, store: Store, path: Path, samples: Samples) -> None:
        self.store, self.path, self.samples, self.n = store, path, samples, 0
        self.client = TestClient(create_app(store, TOKEN), f"http://localhost/{TOKEN}/")

    def id(self, step: int = 0) -> str:
        return self._pick(self.samples.records, step).id

    def text(self, step: int = 0) -> str:
        return self._pick(self.samples.records, step).text

    def query(self, step: int = 0) -> str:
        return self._pick(self.samples.queries, step)

    def word(self, step: int = 0) -> str:
        return self._pick(self.samples.words, step)

    def common(self, count: int = 3) -> str:
        return " ".join(map(self.word, range(count)))

    def _pick(self, items: Sequence[Any], step: int) -> Any:
        return items[(self.n + step) % len(items)]

    def run(self, *arguments: str | Path) -> None:
        python(*CLI, *arguments, "--db", self.path)

    def get(self, endpoint: str, **parameters: Any) -> None:
        self.client.get(f"api/{endpoint}", params=parameters).raise_for_status()

    def note(self) -> Path:
        """Write a new text into the one file of a folder beside the store."""
        file = self.path.with_name("notes") / "note.txt"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"{self.text()} note{self.n}", encoding="utf-8")
        return file

    def records_file(self) -> Path:
        file = self.path.with_name("records.jsonl")
        records = ({"id": f"record-{step}", "text": self.text(step)[:10_000]} for step in range(100))
        file.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
        return file

    def backup_path(self) -> Path:
        (path := self.path.with_name("backup.db")).unlink(missing_ok=True)
        return path

    def spare_collection(self) -> str:
        self.store.collection("spare").add(self.text())
        return "spare"

    def chunked(self) -> str:
        self.store.add("\n\n".join(self.text(step)[:1000] for step in range(20)), id="chunked", chunk=50)
        return "chunked"


Call = Callable[[Scene], object]


def transaction(s: Scene) -> None:
    with s.store.transaction():
        for step in range(10):
            s.store.add(s.text(step))


def using(s: Scene) -> None:
    with closing(sqlite3.connect(s.path)) as connection:
        s.store.using(connection).get(s.id())


def notes_table(path: Path, s: Scene) -> str:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, text)")
        connection.execute("REPLACE INTO notes VALUES (1, ?)", [s.text()])
    return "notes"


def follow_and_unfollow(s: Scene) -> None:
    notes = s.store.collection("followed")
    notes.follow(notes_table(s.path, s))
    notes.unfollow()


def drop(s: Scene) -> None:
    Store(path := s.path.with_name("dropped.db"), install=True).close()
    Store.drop(path)


def add_and_remove_file(s: Scene) -> None:
    s.store.add_files(file := s.note())
    s.store.remove_files(file)


def embed(s: Scene) -> None:
    s.store.embed(stand_in)
    s.store.drop_model()


def search(query: Callable[[Scene], str] = Scene.query, **options: Any) -> Call:
    return lambda s: s.store.search(query(s), **options)


def command(name: str, arguments: Callable[[Scene], Sequence[str | Path]] = lambda _: ()) -> dict[str, Call]:
    return {f"tfidf-store {name}": lambda s: s.run(name, *arguments(s))}


# Writes come late and rebuilds last, so that most calls meet the store in the state that is named.
CALLS: list[tuple[float, dict[str, Call]]] = [
    (LINEAR, {
        "search": search(),
        **{f"search, {name}": search(ranking=name) for name in ("pivoted", "bm25", "classic", "sklearn")},
        "search, common words": search(Scene.common),
        "search, all of common words": search(Scene.common, match="all"),
        "search, phrase of common words": search(lambda s: f'"{s.common(2)}"'),
        "search, excluding a common word": search(lambda s: f"{s.query()} -{s.word()}"),
        "search, 1,000 words": search(lambda s: s.common(1000)),
        "search, one-letter prefix": search(lambda s: f"{s.word()[0]}*"),
        "search, limit 1,000": search(Scene.common, limit=1000),
        "search, offset 5,000": search(Scene.common, offset=5000),
        "search, min_score": search(min_score=0.2),
        "search, order_by": search(Scene.common, order_by="-number"),
        "search, per_source": search(Scene.common, per_source=1),
        "search, expand": search(expand=True),
        "search, same filter": search(where={"tenant": "medium"}),
        "search, new filter": lambda s: s.store.search(s.query(), where={"number": {"$gte": s.n}}),
        "search, 100,000 ids": lambda s: s.store.search(s.query(), where={"$id": {"$in": s.samples.allowed}}),
        "search, with snippets": lambda s: [hit.snippet_html() for hit in s.store.search(s.query())],
        "search, with passages": lambda s: [hit.passages(3) for hit in s.store.search(s.query())],
        "scores of all matches": lambda s: s.store.scores(s.common(), limit=len(s.store)),
        "search_many of 10": lambda s: s.store.search_many([s.query(step) for step in range(10)]),
        "search_page": lambda s: s.store.search_page(s.query(), facets=FACETS),
        "search_page, common words": lambda s: s.store.search_page(s.common(), facets=FACETS),
        "count": lambda s: s.store.count(s.common()),
        "matches": lambda s: s.store.matches(s.common()),
        "count, filtered": lambda s: s.store.count(where={"number": {"$gte": s.n}}),
        "facets": lambda s: s.store.facets("tenant", s.common()),
        "complete": lambda s: s.store.complete(s.word()[0]),
        "complete, filtered": lambda s: s.store.complete(s.word()[0], where={"tenant": "medium"}),
        "suggest": lambda s: s.store.suggest(f"{s.query()}q"),
        "metadata_keys": lambda s: s.store.metadata_keys(),
        "unknown_keys": lambda s: s.store.unknown_keys(where={f"unknown{s.n}": 1}),
        "postings": lambda s: s.store.postings(s.word()),
        "term": lambda s: s.store.term(s.word()),
        "idfs": lambda s: s.store.idfs(min_df=2),
        "vocabulary": lambda s: s.store.vocabulary(min_df=2),
        "similar": lambda s: s.store.similar(s.id()),
        "similar to a text": lambda s: s.store.similar(text=s.text()),
        "table": lambda s: s.store.table(ids=list(map(s.id, range(10))), max_features=1000),
        "map": lambda s: s.store.map(),
        "matrix": lambda s: s.store.matrix(),
        "similar_many of 1,000": lambda s: s.store.similar_many(map(s.query, range(1000)), limit=5),
        "duplicates": lambda s: s.store.duplicates(),
        "documents": lambda s: sum(1 for _ in s.store.documents()),
        "documents, filtered": lambda s: list(s.store.documents(where={"tenant": "small"})),
        "export": lambda s: s.store.export(os.devnull),
        "ids": lambda s: s.store.ids(),
        "stats": lambda s: s.store.stats(),
        "check": lambda s: s.store.check(),
        "backup": lambda s: s.store.backup(s.backup_path()),
        "api/search": lambda s: s.get("search", q=s.query(), facet=FACETS),
        "api/search, no query": lambda s: s.get("search", facet=FACETS),
        "api/search, while typing": lambda s: s.get("search", q=s.word()[:2], prefix=True, facet=FACETS),
        "api/document": lambda s: s.get("document", id=s.id(), q=s.common()),
        "api/keywords": lambda s: s.get("keywords", id=s.id()),
        "api/similar": lambda s: s.get("similar", id=s.id()),
        "api/explain": lambda s: s.get("explain", id=s.id(), q=s.common()),
        "api/similarity": lambda s: s.get("similarity", id=s.id(), other=s.id(1)),
        "api/term": lambda s: s.get("term", word=s.word()),
        "api/values": lambda s: s.get("values", key=FACETS[0], q=s.query()),
        "api/keys": lambda s: s.get("keys"),
        "api/collections": lambda s: s.get("collections"),
        "api/stats": lambda s: s.get("stats"),
        "api/duplicates": lambda s: s.get("duplicates"),
        "api/map": lambda s: s.get("map"),
    }),
    (FLAT, {
        "open and close": lambda s: Store(s.path).close(),
        "using, then get": using,
        "get": lambda s: s.store.get(s.id()),
        "len": lambda s: len(s.store),
        "in": lambda s: s.id() in s.store,
        "df": lambda s: s.store.df(s.word()),
        "idf": lambda s: s.store.idf(s.word()),
        "vector": lambda s: s.store.vector(s.id()),
        "keywords": lambda s: s.store.keywords(s.id()),
        "similarity": lambda s: s.store.similarity(s.id(), s.id(1)),
        "explain": lambda s: s.store.explain(s.query(), s.id()),
        "explain_similarity": lambda s: s.store.explain_similarity(s.id(), s.id(1)),
        "collections": lambda s: s.store.collections(),
        "collection": lambda s: s.store.collection(None),
        "add": lambda s: s.store.add(s.text()),
        "add, in chunks": Scene.chunked,
        "add, replacing": lambda s: s.store.add(f"{s.text()} edited{s.n}", id=s.id()),
        "add, then remove": lambda s: s.store.remove(s.store.add(s.text())),
        "add_many of 10": lambda s: s.store.add_many(Document(s.text(step)) for step in range(10)),
        "transaction of 10 adds": transaction,
        "set_metadata": lambda s: s.store.set_metadata(s.id(), {"tenant": "large", "number": s.n}),
        "update_metadata": lambda s: s.store.update_metadata(s.id(), {"shelf": s.n}),
        "chunks, after adding them": lambda s: s.store.chunks(s.chunked()),
        "joined, after adding them": lambda s: s.store.joined(s.chunked()),
        "drop_collection, after making it": lambda s: s.store.drop_collection(s.spare_collection()),
        "remove_files, after add_files": add_and_remove_file,
        "add_files": lambda s: s.store.add_files(s.note()),
        "file_id": lambda s: s.store.file_id(s.path.with_name("notes")),
        "knows": lambda s: s.store.knows(s.path.with_name("notes")),
        "files_of": lambda s: s.store.files_of(["notes/note.txt"]),
        "ids_from": lambda s: s.store.ids_from(s.path.with_name("notes")),
        "folders": lambda s: s.store.folders(),
    }),
    (LINEAR, {
        "add, then search": lambda s: (s.store.add(s.text()), s.store.search(s.query())),
        "remove, filtered": lambda s: s.store.remove(where={"number": -1 - s.n}),
        "sync": lambda s: s.store.sync(s.note().parent),
        "import_records of 100": lambda s: s.store.import_records(s.records_file()),
        **command("search", lambda s: [s.query()]),
        **command("sql", lambda s: ["SELECT COUNT(*) FROM json_each(tfidf_search('the'))"]),
        **command("count", lambda s: [s.query()]),
        **command("analyze", lambda s: [s.query()]),
        **command("facets", lambda s: ["tenant", s.common()]),
        **command("complete", lambda s: [s.word()[0]]),
        **command("suggest", lambda s: [f"{s.query()}q"]),
        **command("explain", lambda s: [s.query(), s.id()]),
        **command("get", lambda s: [s.id()]),
        **command("keywords", lambda s: [s.id()]),
        **command("vector", lambda s: [s.id()]),
        **command("similar", lambda s: [s.id()]),
        **command("similarity", lambda s: [s.id(), s.id(1)]),
        **command("postings", lambda s: [s.word()]),
        **command("term", lambda s: [s.word()]),
        **command("table", lambda s: [*map(s.id, range(10)), "--max-features", "1000"]),
        **command("add", lambda s: [s.note()]),
        **command("sync", lambda s: [s.note().parent]),
        **command("import", lambda s: [s.records_file()]),
        **command("set-metadata", lambda s: [s.id(), f"number={s.n}"]),
        **command("remove", lambda s: [s.store.add(s.text())]),
        **command("backup", lambda s: [s.backup_path()]),
        **command("clear", lambda s: ["--yes", "--collection", s.spare_collection()]),
        **command("drop-collection", lambda s: ["--yes", s.spare_collection()]),
        **command("init"),
        **command("list"),
        **command("export"),
        **command("vocabulary"),
        **command("collections"),
        **command("stats"),
        **command("duplicates"),
        **command("check"),
        "optimize": lambda s: s.store.optimize(),
        "reindex": lambda s: s.store.reindex(),
        "embed": embed,
        "follow, then unfollow": follow_and_unfollow,
        **command("follow", lambda s: [notes_table(s.path, s), "--collection", "followed"]),
        **command("unfollow", lambda s: ["--collection", "followed"]),
        "unfollow": lambda s: s.store.unfollow(),
        "drop, after making a store": drop,
        "drop_model": lambda s: s.store.drop_model(),
        **command("optimize"),
        **command("reindex"),
        "clear": lambda s: s.store.clear(),  # Only its first call finds any documents.
    }),
]  # fmt: skip
