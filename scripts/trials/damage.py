"""Truncated files, changed bytes, and spoiled values in the index's own tables."""

import os
import resource
import sqlite3
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from unittest.mock import patch

from sqlalchemy import Table

from tfidf_store import Analyzer, CorruptStoreError, ReadOnlyError, Store, StoreError
from tfidf_store.tables import schema
from tfidf_store.thresholds import THRESHOLDS

from .children import Child
from .mangling import mangled
from .model import QUERY, Figures, TrialError, require, require_sound
from .usage import peak_memory
from .writes import Writes, filled, small_log

_IDS = 120
_CASES_PER_CHILD = 20
_MOST_MEMORY_GROWTH = 200 << 20
_ADDRESS_SPACE = 4 << 30
_INDEX_TABLES = [
    schema.tables.tables[f"tfidf_{name}"]
    for name in ("log", "tokens", "segments", "postings", "positions", "vectors", "generation", "arrays")
]

Use = Callable[[Store], object]

_SEARCHES: list[Use] = [
    lambda store: [(hit.id, round(hit.score, 9)) for hit in store.search(QUERY, limit=_IDS)],
    lambda store: [(hit.id, round(hit.score, 9)) for hit in store.search("w1 w4 late", limit=3)],
    lambda store: [hit.id for hit in store.search('"w0 w1" w2* -w9', ranking="bm25", limit=_IDS)],
]
_READS: list[Use] = [
    *_SEARCHES,
    lambda store: [hit.id for hit in store.similar("anchor", ranking="classic")],
    lambda store: store.count(where={"n": {"$gt": 0}}),
    lambda store: [hit.snippet for hit in store.search("w1", order_by="n")],
    lambda store: store.search('"w0 w2"~2 rare1* latr~', expand=True),
    lambda store: store.explain(QUERY, "anchor"),
    lambda store: (store.complete("w1"), store.suggest("latr")),
    lambda store: (store.df("late"), store.idf("w1"), store.postings("w2"), store.term("w3")),
    lambda store: list(store.documents()),
    lambda store: (len(store), store.get("anchor"), store.stats()),
    lambda store: (store.keywords("anchor"), store.vector("late"), store.keywords(where={"n": {"$gt": 0}})),
    lambda store: store.vocabulary(),
    lambda store: len(store.duplicates(0.5)),
]
_ANCHOR_WRITES: list[Use] = [
    lambda store: store.add("w0 w5 fresh", id="anchor"),
    lambda store: store.set_metadata("anchor", {"n": 1}),
]
_UNDOABLE_WRITES: list[Use] = [
    *_ANCHOR_WRITES,
    lambda store: store.remove(*(f"d{n}" for n in range(3))),
    lambda store: Writes.seeded(_IDS // 2, "load").bulk_load(store),
    lambda store: Writes.seeded(_IDS, "removal").bulk_removal(store),
]
_WRITES: list[Use] = [*_UNDOABLE_WRITES, Store.optimize]


class _RollBack(Exception):
    """Raised to undo a transaction."""


def damage(folder: Path, *, cases: int = 10_000, first_seed: int = 0) -> Figures:
    """Damage copies of a store. Each use must work or raise our error, and reindex must repair or refuse."""
    path, outcomes = folder / "sound.db", Counter[str]()
    # These give a segment several rows, and make flushes patch the norms.
    with small_log(), patch.multiple(THRESHOLDS, row_bytes=200, patched_share=1e9):
        with Store(path, analyzer=Analyzer(language="english")) as store:
            filled(store, _IDS)
            store.add("w0 w1 late arrivals", id="late")
        sound = path.read_bytes()
        every_seed = range(first_seed, first_seed + cases)
        for start in range(0, cases, _CASES_PER_CHILD):
            seeds = every_seed[start : start + _CASES_PER_CHILD]
            try:
                outcomes += Child(_try_cases, folder, sound, seeds).result()
            except TrialError as error:
                # A case that passes deletes its file.
                seed = max(int(left.stem.partition("-")[2]) for left in folder.glob("damaged-*.db"))
                command = f"scripts/stress damage --first-seed {seed} --cases 1"
                raise TrialError(f"{error}\nTo see it again: {command}") from None
    return {"damaged files": cases, **dict(sorted(outcomes.items()))}


def _try_cases(folder: Path, sound: bytes, seeds: range) -> Counter[str]:
    if "ASAN_OPTIONS" not in os.environ:  # The sanitizer reserves terabytes of addresses.
        with suppress(ValueError):  # Not every system has this limit.
            resource.setrlimit(resource.RLIMIT_AS, (_ADDRESS_SPACE, _ADDRESS_SPACE))
    outcomes, memory = Counter[str](), peak_memory()
    nonzero_offsets = [offset for offset, byte in enumerate(sound) if byte]
    for seed in seeds:
        path, random = folder / f"damaged-{seed}.db", Random(seed)
        if seed % 2:
            path.write_bytes(sound)
            outcomes[f"values: {_try_spoiled_values(path, random)}"] += 1
        else:
            path.write_bytes(_with_changed_bytes(sound, nonzero_offsets, random))
            outcomes[f"bytes: {_try_changed_bytes(path, random)}"] += 1
        require(peak_memory() < memory + _MOST_MEMORY_GROWTH, "a huge allocation")
        path.unlink()
    return outcomes


def _with_changed_bytes(sound: bytes, offsets: list[int], random: Random) -> bytes:
    if random.random() < 0.1:
        return sound[: random.choice([random.randrange(1, len(sound)), random.randrange(1, 16) * 8192])]
    changed = bytearray(sound)
    for offset in random.sample(offsets, random.choice([1, 1, 1, 4])):
        changed[offset] ^= random.choice([1 << random.randrange(8), random.randrange(1, 256)])
    return bytes(changed)


def _try_changed_bytes(path: Path, random: Random) -> str:
    try:
        store = Store(path)
    except StoreError:
        return "refused on opening"
    with store:
        answers = [_attempt(read, store, StoreError) for read in _READS]
        if _attempt(Store.check, store, StoreError) == []:
            with suppress(ReadOnlyError):
                return _require_harmless(store, answers)
            return "SQLite's header now forbids writing"
        for write in random.sample(_WRITES, len(_WRITES)):
            _attempt(write, store, StoreError)
        if isinstance(_attempt(Store.reindex, store, StoreError), StoreError):
            return "found by check, and reindex refused"
        if store.check():
            return "found by check, before and after reindex"
        return "found by check, and repaired by reindex"


def _try_spoiled_values(path: Path, random: Random) -> str:
    """The documents are whole, so any error must say that there is damage, and reindex must repair it."""
    with Store(path) as store:
        if random.random() < 0.3:  # The store's cache will then disagree with the file.
            random.choice(_READS + _ANCHOR_WRITES)(store)
        with closing(sqlite3.connect(path)) as connection, connection:
            for _ in range(random.choice([1, 1, 2, 4])):
                spoil(connection, _INDEX_TABLES, random)
        answers = [_attempt(read, store, CorruptStoreError) for read in _READS]
        if store.check() == []:
            return _require_harmless(store, answers)
        for use in random.sample(_WRITES, len(_WRITES)) + _SEARCHES:
            _attempt(use, store, CorruptStoreError)
        store.reindex()
        require_sound(store)
        return "found by check, and repaired by reindex"


def spoil(connection: sqlite3.Connection, tables: list[Table], random: Random) -> None:
    """Change a value, or delete a row, in one of the tables."""
    table = random.choice(tables)
    rows = connection.execute(f"SELECT rowid, * FROM {table} ORDER BY rowid").fetchall()
    if not rows:
        return
    key, *row = random.choice(random.choice([rows, rows[-3:]]))
    column, old = random.choice(list(zip(table.columns, row, strict=True)))
    new, roll = mangled(old, random), random.random()
    changes = [(f'UPDATE {table} SET "{column.name}" = ? WHERE rowid = ?', [new, key])]
    if roll < 0.05:
        changes = [(f"DELETE FROM {table} WHERE rowid = ?", [key])]
    elif roll < 0.25:  # The same change wherever the value stands, so that the tables still agree.
        columns = [each for other in tables for each in other.columns]
        changes = [(f'UPDATE {c.table} SET "{c.name}" = ? WHERE "{c.name}" = ?', [new, old]) for c in columns]
    for statement, values in changes:
        with suppress(sqlite3.IntegrityError):
            connection.execute(statement, values)


def _require_harmless(store: Store, answers: list[object]) -> str:
    """Where check finds nothing, writes must work and a rebuilt index must answer searches the same."""
    with suppress(_RollBack), store.transaction():
        for write in _UNDOABLE_WRITES:
            write(store)
        require_sound(store)
        raise _RollBack
    store.reindex()
    for search, answer in zip(_SEARCHES, answers, strict=False):
        require(search(store) == answer, "check missed damage that changes a search")
    return "harmless"


def _attempt(use: Use, store: Store, allowed: type[StoreError]) -> object:
    """Return the result, or the error if it is of the allowed type."""
    try:
        return use(store)
    except allowed as error:
        require("\n" not in str(error), f"an error of several lines: {error}")
        return error
