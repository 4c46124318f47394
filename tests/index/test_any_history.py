"""After any history of writes, every answer equals the oracle's."""

import random
from contextlib import suppress

import pytest

from tests.oracle import RANKINGS, Ask, Entry, Oracle, assert_same, cosine, in_order
from tfidf_store import BM25, Document, Store, TfIdf
from tfidf_store.thresholds import THRESHOLDS

ALL_RANKINGS = [
    *RANKINGS,
    TfIdf("binary", "plain"),
    TfIdf("log", "plain"),
    TfIdf("count", "none", 0.5),
    BM25(0.9, 0.4),
]
FILTERS = [
    ({"group": 1}, lambda metadata: metadata.get("group") == 1),
    ({"group": {"$ne": 0}}, lambda metadata: metadata.get("group") != 0),
    ({"rank": {"$lt": 4}}, lambda metadata: metadata.get("rank", 99) < 4),
    (
        {"$or": [{"group": 2}, {"rank": {"$gte": 60}}]},
        lambda metadata: metadata.get("group") == 2 or metadata.get("rank", 0) >= 60,
    ),
]
SMALL_THRESHOLDS = {
    "batch_characters": 2000,
    "log_tokens": 700,
    "kept_log_entries": 40,
    "first_load_documents": 3,
    "segment_occurrences": 400,
    "sorted_occurrences": 150,
    "row_bytes": 40,
    "array_page_bytes": 64,
    "merged_bytes": 4000,
    "flush_tolerance": 0.85,
    "reader_tolerance": 0.75,
    "patched_share": 0.6,
    "lookup_postings": 0,
    "cache_bytes": 60_000,
    "rows_per_read": 3,
    "tokens_per_read": 400,
    "window_documents": 16,
    "separate_terms": 4,
    "leading_filter_share": 0.2,
}


@pytest.fixture(autouse=True)
def small_thresholds(monkeypatch):
    """Make a store of a hundred documents flush, merge, prune, patch, rescore and evict."""
    for name, value in SMALL_THRESHOLDS.items():
        monkeypatch.setattr(THRESHOLDS, name, value)


class History:
    """Two stores on one file stand for two processes. Either may write, and either may lag behind."""

    def __init__(self, path, seed):
        self.random = random.Random(seed)
        self.path = path
        self.default = list(RANKINGS)[seed % len(RANKINGS)]
        self.rankings = [self.default, self.default, *self.random.sample(ALL_RANKINGS, 2)]
        self.stores = [Store(path, ranking=self.default), Store(path)]
        self.oracle = Oracle()
        self.topic = 0

    def word(self):
        if self.random.random() < 0.15:
            return f"t{self.topic}x{self.random.randrange(3)}"  # A burst, which moves a few idfs far.
        return f"w{int(self.random.paretovariate(0.6)) % 120}"

    def words(self, most):
        return [self.word() for _ in range(self.random.randint(1, most))]

    def metadata(self):
        choices = [{}, {"group": self.random.randrange(3), "rank": self.random.randrange(100)}]
        return choices[self.random.random() < 0.85]

    def document(self):
        roll = self.random.random()
        if roll < 0.1 and self.oracle.entries:
            text = self.random.choice(list(self.oracle.entries.values())).text
        elif roll < 0.12:
            text = " ".join([self.word()] * 300)
        else:
            text = " ".join(["every", *self.words(self.random.choice([2, 6, 20]))])
        title = " ".join(self.words(2)) if self.random.random() < 0.2 else ""
        id, entry = f"d{self.random.randrange(220)}", Entry(text, title, self.metadata())
        self.oracle.add(id, entry)
        return Document(text, id=id, title=title or None, metadata=entry.metadata)

    def add(self, store):
        document = self.document()
        store.add(document.text, id=document.id, title=document.title, metadata=document.metadata)

    def add_many(self, store):
        store.add_many([self.document() for _ in range(self.random.choice([3, 10, 45]))])

    def remove(self, store):
        ids = {f"d{self.random.randrange(220)}" for _ in range(self.random.choice([1, 2, 3, 30]))}
        assert store.remove(*ids) == sum(self.oracle.entries.pop(id, None) is not None for id in ids)

    def remove_where(self, store):
        where, passes = FILTERS[2]
        gone = [id for id, entry in self.oracle.entries.items() if passes(entry.metadata)]
        assert store.remove(where=where) == len([self.oracle.entries.pop(id) for id in gone])

    def set_metadata(self, store):
        for id in self.some_ids(1):
            old = self.oracle.entries[id]
            new = self.oracle.entries[id] = Entry(old.text, old.title, self.metadata())
            store.set_metadata(id, new.metadata)

    def transaction(self, store):
        before, rolls_back = Oracle(self.oracle.entries), self.random.random() < 0.5
        with suppress(InterruptedError), store.transaction():
            for _ in range(self.random.randint(1, 4)):
                self.random.choice([self.add, self.add, self.add_many, self.remove, self.set_metadata])(store)
                self.compare_search(store)
            if rolls_back:
                self.oracle = before
                raise InterruptedError

    def reopen(self, store):
        store.close()
        self.stores[self.stores.index(store)] = Store(self.path)

    def upkeep(self, store):
        self.random.choice([store.optimize, store.reindex])()

    def some_ids(self, count):
        return self.random.sample(list(self.oracle.entries), min(count, len(self.oracle.entries)))

    def ask(self):
        roll = self.random.random
        ask = Ask(self.words(self.random.choice([1, 3, 7])) + ["every"] * (roll() < 0.2))
        if roll() < 0.15:
            ask.loose.append(self.word()[: self.random.randint(2, 3)] + "*")
        for clauses in (ask.required, ask.excluded):
            for id in self.some_ids(roll() < 0.15):
                words = f"{self.oracle.entries[id].title} {self.oracle.entries[id].text}".split()
                start = self.random.randrange(len(words))
                clauses.append(words[start : start + self.random.randint(1, 3)])
        return ask

    def compare_search(self, store):
        ask, ranking = self.ask(), self.random.choice(self.rankings)
        where, passes = self.random.choice(FILTERS) if self.random.random() < 0.3 else (None, lambda _: True)
        match = "all" if self.random.random() < 0.1 else "any"
        options = {"ranking": ranking, "where": where, "match": match}
        expected = self.oracle.search(ask, ranking, passes, match)
        limit, offset = self.random.choice([1, 2, 3, 5, 500]), self.random.choice([0, 0, 0, 1, 4])
        hits = store.search(str(ask), limit=limit, offset=offset, **options)
        assert_same(hits, expected[offset : offset + limit], (str(ask), options, limit, offset))
        if expected and self.random.random() < 0.2:
            id, score = self.random.choice(expected)
            assert store.count(str(ask), **options) == len(expected)
            reaching = [other for _, other in expected if other >= score - 1e-13]
            assert store.count(str(ask), min_score=score, **options) == len(reaching)
            assert store.explain(str(ask), id, ranking=ranking).score == pytest.approx(score, abs=1e-9)
            by_group = sorted(
                expected, key=lambda pair: -self.oracle.entries[pair[0]].metadata.get("group", -1)
            )
            assert_same(store.search(str(ask), order_by="-group", limit=limit, **options), by_group[:limit])

    def compare_similar(self, store):
        vectors = self.oracle.vectors(
            RANKINGS["tfidf" if self.default in ("bm25", "pivoted") else self.default]
        )
        for id in self.some_ids(1):
            others = [
                other for other in vectors if other != id and vectors[other].keys() & vectors[id].keys()
            ]
            expected = in_order((other, cosine(vectors[id], vectors[other])) for other in others)
            assert_same(store.similar(id, limit=3), expected[:3], id)

    def step(self):
        actions = {
            self.add: 60, self.remove: 12, self.set_metadata: 6, self.add_many: 6, self.transaction: 4,
            self.reopen: 2, self.remove_where: 1, self.upkeep: 0.5,
        }  # fmt: skip
        [action] = self.random.choices(list(actions), list(actions.values()))
        action(self.random.choice(self.stores))
        self.topic += self.random.random() < 0.05
        for _ in range(2):
            self.compare_search(self.stores[self.random.random() < 0.15])
        if self.random.random() < 0.1:
            self.compare_similar(self.stores[0])


@pytest.mark.parametrize("seed", range(12))
def test_answers_equal_the_oracle_after_any_history(tmp_path, monkeypatch, seed):
    if seed % 3 == 0:  # Never measure afresh, which would hide what patching gets wrong.
        monkeypatch.setattr(THRESHOLDS, "patched_share", 1e9)
    history = History(tmp_path / "store.db", seed)
    for step in range(1, 301):
        history.step()
        if step % 50 == 0:
            store = history.stores[0]
            assert store.check() == []
            assert store.vocabulary() == history.oracle.dfs()
            assert [document.id for document in store.documents()] == list(history.oracle.entries)
    for store in history.stores:
        store.close()
