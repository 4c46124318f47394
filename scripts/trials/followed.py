"""An app's table, followed by a collection that has a model, through kills, faults and damage."""

import itertools
import logging
import sqlite3
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from unittest.mock import patch
from zlib import crc32

from tfidf_store import Document, StorageError, Store, StoreError
from tfidf_store.tables import schema

from .children import Child
from .damage import spoil
from .faults import FAULTS, Breaker
from .model import QUERY, Figures, random_text, require, require_sound
from .writes import small_log

_VECTOR_TABLES = [schema.tables.tables[f"tfidf_{name}"] for name in ("passages", "embeddings")]


def followed(folder: Path, *, rounds: int = 100, ids: int = 200, seed: int = 0) -> Figures:
    """Harm a store while it applies and embeds changed rows. It must then rank as a fresh index does."""
    path, random, harms = folder / "app.db", Random(seed), Counter[str]()
    with small_log(), patch.object(logging.getLogger("tfidf_store"), "disabled", True):
        _execute(path, "CREATE TABLE notes (id INTEGER PRIMARY KEY, text)")
        with Store(path, install=True) as store:
            store.follow("notes")
            store.embed(hashed_words)
        for _ in range(rounds):
            for harm in (_kills, _faults, _damaged_vectors):
                _change_rows(path, ids, random)
                harms[harm.__name__.replace("_", " ").strip()] += harm(path, ids, random)
                _require_as_fresh(path)
    return dict(harms)


def hashed_words(texts: list[str]) -> list[list[int]]:
    """Stand in for a model: count each text's words in 16 bins."""
    bins = [Counter(crc32(word.encode()) % 16 for word in text.split()) for text in texts]
    return [[counts[each] for each in range(16)] for counts in bins]


def _kills(path: Path, ids: int, random: Random) -> int:
    """Kill the app, and two processes that search."""

    def write() -> None:
        while True:
            _change_rows(path, ids, random)
            time.sleep(0.002)

    def search() -> None:
        store = _opened(path)
        while True:
            store.search(QUERY)

    children = [Child(write), Child(search), Child(search)]
    for child in random.sample(children, len(children)):
        time.sleep(random.uniform(0, 0.1))
        if not child.is_working:
            child.result()
        child.kill()
    return len(children)


def _faults(path: Path, ids: int, random: Random) -> int:
    """Break a search at each statement in turn, until it has applied and embedded the rows."""
    fault = random.choice(FAULTS)
    with _opened(path) as store:
        _change_rows(path, ids, random)
        for n in itertools.count():
            breaker = Breaker(n, fault)
            with suppress(StorageError, KeyboardInterrupt), breaker.installed():
                store.search(QUERY)
            if not breaker.has_fired:
                break
    return n


def _damaged_vectors(path: Path, ids: int, random: Random) -> int:
    """A search must give our error or the right hits. `embed` then has to mend the rest."""
    with _opened(path) as store:
        sound = _ranked(store)
    with closing(sqlite3.connect(path)) as connection, connection:
        spoil(connection, _VECTOR_TABLES, random)
    with suppress(StoreError), _opened(path) as store:
        require(_ranked(store) == sound, "a damaged vector changed a search")
    return 1


def _change_rows(path: Path, ids: int, random: Random) -> None:
    first = random.randrange(ids)
    rows = ", ".join(f"({random.randrange(ids)}, '{random_text(random)}')" for _ in range(ids // 10))
    _execute(
        path,
        f"""BEGIN IMMEDIATE;
        INSERT OR REPLACE INTO notes VALUES {rows};
        UPDATE notes SET text = text || ' w3' WHERE id = {random.randrange(ids)};
        DELETE FROM notes WHERE id BETWEEN {first} AND {first + 3};
        {random.choice(["COMMIT", "COMMIT", "ROLLBACK"])}""",
    )


def _execute(path: Path, script: str) -> None:
    with closing(sqlite3.connect(path, timeout=60)) as app:
        app.executescript(script)


def _opened(path: Path) -> Store:
    store = Store(path)
    store.embed(hashed_words)
    return store


def _ranked(store: Store) -> dict[str, float]:
    return {hit.id: round(hit.score, 6) for hit in store.search(QUERY, limit=len(store))}


def _require_as_fresh(path: Path) -> None:
    with closing(sqlite3.connect(path)) as app:
        rows = app.execute("SELECT id, text FROM notes").fetchall()
    with _opened(path) as store, Store(":memory:") as fresh:
        fresh.add_many(Document(text, id=id) for id, text in rows)
        fresh.embed(hashed_words)
        require(_ranked(store) == _ranked(fresh), "the store ranks otherwise than a fresh index of the table")
        require_sound(store)
