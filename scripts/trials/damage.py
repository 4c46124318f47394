"""Truncated files and changed bytes."""

import resource
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import Random

from tfidf_store import Store, StoreError

from .children import Child
from .churn import peak_memory
from .model import QUERY, Figures, require
from .writes import filled, small_log

_IDS = 120
_CASES_PER_CHILD = 100
_MOST_MEMORY_GROWTH = 200 << 20
_ADDRESS_SPACE = 4 << 30

_READS: list[Callable[[Store], object]] = [
    lambda store: [(hit.id, round(hit.score, 9)) for hit in store.search(QUERY, limit=_IDS)],
    lambda store: [hit.id for hit in store.search('"w0 w1" w2* -w9', ranking="bm25", limit=_IDS)],
    lambda store: [hit.id for hit in store.similar("anchor", ranking="classic")],
    lambda store: store.count(where={"n": {"$gt": 0}}),
    lambda store: [hit.snippet for hit in store.search("w1")],
    lambda store: list(store.documents()),
    lambda store: (store.get("anchor"), store.keywords("anchor"), store.vocabulary(), store.stats()),
]
_WRITES: list[Callable[[Store], object]] = [
    lambda store: store.add("w0 w5 fresh", id="anchor"),
    lambda store: store.set_metadata("anchor", {"n": 1}),
    lambda store: store.remove(*(f"d{n}" for n in range(3))),
    lambda store: store.optimize(),
]


def damage(folder: Path, *, cases: int = 10_000, first: int = 0) -> Figures:
    """Damage copies of a store. Each use must work or raise our error, and reindex must repair or refuse."""
    path = folder / "sound.db"
    with small_log(), Store(path) as store:
        filled(store, _IDS)
    sound, outcomes = path.read_bytes(), Counter[str]()
    for start in range(first, first + cases, _CASES_PER_CHILD):
        seeds = range(start, min(start + _CASES_PER_CHILD, first + cases))
        outcomes += Child(_try_cases, folder, sound, seeds).result()
    return {"damaged files": cases, **dict(sorted(outcomes.items()))}


def _try_cases(folder: Path, sound: bytes, seeds: range) -> Counter[str]:
    with suppress(ValueError):  # Not every system has this limit.
        resource.setrlimit(resource.RLIMIT_AS, (_ADDRESS_SPACE, _ADDRESS_SPACE))
    warnings.simplefilter("ignore", RuntimeWarning)
    outcomes, memory = Counter[str](), peak_memory()
    used = [place for place, byte in enumerate(sound) if byte]
    for seed in seeds:
        path = folder / f"damaged-{seed}.db"
        path.write_bytes(_damaged(sound, used, Random(seed)))
        try:
            outcomes[_outcome(path)] += 1
            require(peak_memory() < memory + _MOST_MEMORY_GROWTH, "a huge allocation")
        except Exception as error:
            error.add_note(f"To see it again: scripts/stress damage --first {seed} --cases 1")
            raise
        path.unlink()
    return outcomes


def _damaged(sound: bytes, used: list[int], random: Random) -> bytes:
    if random.random() < 0.1:
        return sound[: random.choice([random.randrange(1, len(sound)), random.randrange(1, 16) * 8192])]
    changed = bytearray(sound)
    for place in random.sample(used, random.choice([1, 1, 1, 4])):
        changed[place] ^= random.choice([1 << random.randrange(8), random.randrange(1, 256)])
    return bytes(changed)


def _outcome(path: Path) -> str:
    try:
        store = Store(path)
    except StoreError:
        return "refused on opening"
    with store:
        answers = [_attempt(read, store) for read in _READS]
        if store.check() == []:
            store.reindex()
            for read, answer in list(zip(_READS, answers, strict=True))[:2]:
                require(read(store) == answer, "check missed damage that changes a search")
            return "harmless to the index"
        for write in _WRITES:
            _attempt(write, store)
        if isinstance(_attempt(Store.reindex, store), StoreError):
            return "found by check, and reindex refused"
        if store.check():
            return "found by check, before and after reindex"
        return "found by check, and repaired by reindex"


def _attempt(use: Callable[[Store], object], store: Store) -> object:
    try:
        return use(store)
    except StoreError as error:
        require("\n" not in str(error), f"an error of several lines: {error}")
        return error
