"""Random writes, made to a store and to the oracle alike, and random questions for both."""

import random
import re
import sqlite3
from contextlib import closing, suppress
from typing import NamedTuple

import pytest

from tests.oracle import FUNCTION_WORDS, RANKINGS, Ask, Entry, Oracle, assert_same, cosine, in_order
from tfidf_store import BM25, Analyzer, Document, Heading, Store, TfIdf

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


def split_at_blanks(text):
    return [(word[0], *word.span()) for word in re.finditer(r"\S+", text)]


class Spelling(NamedTuple):
    """An analyzer, and ways to write one of the oracle's words that it takes for the same token."""

    analyzer: Analyzer
    forms: tuple = ("{}",)
    token: str = "{}"
    has_prefixes: bool = True


SPELLINGS = {
    "plain": Spelling(Analyzer()),
    "stems": Spelling(Analyzer(language="english"), ("a{}", "a{}s"), "a{}", has_prefixes=False),
    "accents and stop words": Spelling(Analyzer(stop_words=["um"]), ("é{}", "e{}", "e{} um"), "e{}"),
    "heavy titles": Spelling(Analyzer(title_weight=3)),
    "own tokenizer": Spelling(Analyzer(tokenizer=split_at_blanks)),
}


class History:
    """Two stores on one file stand for two processes. Either may write, and either may lag behind."""

    def __init__(self, path, seed, spelling="plain", default=None):
        self.random = random.Random(seed)
        self.path = path
        self.default = default or list(RANKINGS)[seed % len(RANKINGS)]
        self.rankings = [self.default, self.default, *self.random.sample(ALL_RANKINGS, 2)]
        self.spelling = SPELLINGS[spelling]
        self.collection = "tenant" if seed % 4 == 1 else None
        self.stores = [self.open(), self.open()]
        self.oracle = Oracle()
        self.topic = 0

    def open(self):
        analyzer = self.spelling.analyzer
        return Store(self.path, collection=self.collection, analyzer=analyzer, ranking=self.default)

    def spelt(self, words, forms=None):
        return [self.random.choice(forms or self.spelling.forms).format(word) for word in words]

    def typed(self, ask):
        forms = self.spelling.forms[:2]
        clauses = ([self.spelt(words, forms) for words in each] for each in (ask.required, ask.excluded))
        return str(Ask(self.spelt(ask.loose, forms), *clauses))

    def entry(self, text, title):
        entry = Entry(text, title, self.metadata())
        entry.counts.update(title.split() * (self.spelling.analyzer.title_weight - 1))
        entry.length = entry.counts.total()
        return entry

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
            text = " ".join(["each", *self.words(self.random.choice([2, 6, 20]))])
        title = " ".join(self.words(2)) if self.random.random() < 0.2 else ""
        id, entry = f"d{self.random.randrange(220)}", self.entry(text, title)
        self.oracle.add(id, entry)
        text, title = (" ".join(self.spelt(each.split())) for each in (text, title))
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
            new = self.oracle.entries[id] = self.entry(old.text, old.title)
            store.set_metadata(id, new.metadata)

    def write(self, store):
        self.random.choice([self.add, self.add, self.add_many, self.remove, self.set_metadata])(store)

    def apps_transaction(self, store):
        """Searches inside it see its writes, and those that alternate with them do not."""
        committed, pending = Oracle(self.oracle.entries), self.oracle
        with closing(sqlite3.connect(self.path)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            for _ in range(self.random.randint(1, 4)):
                self.oracle = pending
                self.write(store.using(connection))
                self.compare_search(store.using(connection))
                self.oracle = committed
                self.compare_search(store)
            if self.random.random() < 0.5:
                connection.commit()
                self.oracle = pending

    def transaction(self, store):
        before, rolls_back = Oracle(self.oracle.entries), self.random.random() < 0.5
        with suppress(InterruptedError), store.transaction():
            for _ in range(self.random.randint(1, 4)):
                self.write(store)
                self.compare_search(store)
            if rolls_back:
                self.oracle = before
                raise InterruptedError

    def reopen(self, store):
        store.close()
        self.stores[self.stores.index(store)] = self.open()

    def upkeep(self, store):
        self.random.choice([store.optimize, store.reindex])()

    def some_ids(self, count):
        return self.random.sample(list(self.oracle.entries), min(count, len(self.oracle.entries)))

    def ask(self):
        roll = self.random.random
        ask = Ask(self.words(self.random.choice([1, 3, 7])) + ["each"] * (roll() < 0.2))
        if roll() < 0.15 and self.spelling.has_prefixes:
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
        query = self.typed(ask)
        match = "all" if self.random.random() < 0.1 else "any"
        options = {"ranking": ranking, "where": where, "match": match}
        expected = self.oracle.search(ask, ranking, passes, match)
        limit, offset = self.random.choice([1, 2, 3, 5, 500]), self.random.choice([0, 0, 0, 1, 4])
        hits = store.search(query, limit=limit, offset=offset, **options)
        assert_same(hits, expected[offset : offset + limit], (query, options, limit, offset))
        if expected and self.random.random() < 0.2:
            id, score = self.random.choice(expected)
            assert store.count(query, **options) == len(expected)
            reaching = [other for _, other in expected if other >= score - 1e-13]
            assert store.count(query, min_score=score, **options) == len(reaching)
            why = store.explain(query, id, ranking=ranking)
            assert why.score == pytest.approx(score, abs=1e-9)
            assert sum(term.contribution for term in why.terms) == pytest.approx(score, abs=1e-9)
            by_group = sorted(
                expected, key=lambda pair: -self.oracle.entries[pair[0]].metadata.get("group", -1)
            )
            assert_same(store.search(query, order_by="-group", limit=limit, **options), by_group[:limit])

    def compare_similar(self, store):
        vectors = self.oracle.vectors(
            RANKINGS["tfidf" if self.default in ("bm25", "pivoted", "relevance") else self.default]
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
            self.apps_transaction: 3, self.reopen: 2, self.remove_where: 1, self.upkeep: 0.5,
        }  # fmt: skip
        [action] = self.random.choices(list(actions), list(actions.values()))
        action(self.random.choice(self.stores))
        self.topic += self.random.random() < 0.05
        for _ in range(2):
            self.compare_search(self.stores[self.random.random() < 0.15])
        if self.random.random() < 0.1:
            self.compare_similar(self.stores[0])

    def compare_whole(self):
        store, token = self.stores[0], self.spelling.token.format
        assert store.check() == []
        assert store.vocabulary() == {token(word): df for word, df in self.oracle.dfs().items()}
        assert [document.id for document in store.documents()] == list(self.oracle.entries)

    def run(self, steps):
        for step in range(1, steps + 1):
            self.step()
            if step % 50 == 0 or step == steps:
                self.compare_whole()
        for store in self.stores:
            store.close()


class RelevanceHistory(History):
    """Its words are English, and many forms are so rare that they come and go with a document."""

    BASES = ("walk", "cart", "car", "hop", "hope", "happy", "tie", "able", "general", "install", "use", "try")
    ENDINGS = ("", "s", "ing", "ed", "ly", "er", "ness", "ation", "ful", "es")

    def __init__(self, path, seed, spelling="plain"):
        super().__init__(path, seed, spelling, "relevance")
        self.rankings = ["relevance"]

    def word(self):
        if self.random.random() < 0.12:
            return self.random.choice(sorted(FUNCTION_WORDS))
        base, ending = (
            each[int(len(each) * self.random.random() ** 3)] for each in (self.BASES, self.ENDINGS)
        )
        return (base.removesuffix("e") if ending.startswith(("i", "e", "a")) else base) + ending

    def entry(self, text, title):
        entry, words = super().entry(text, title), text.split()
        entry.heading = "" if len(words) % 3 else " ".join(words[-2:])
        return entry

    def document(self):
        document = super().document()
        if heading := self.oracle.entries[document.id].heading:
            document.headings = (Heading(len(document.text) - len(heading), len(document.text), 2, heading),)
        return document

    def add(self, store):
        store.add_many([self.document()])

    def ask(self):
        ask, roll = super().ask(), self.random.random
        ask.loose = [word for word in ask.loose if word.rstrip("*") not in FUNCTION_WORDS or "*" not in word]
        ask.loose += [self.random.choice(self.BASES) + "*"] * (roll() < 0.1)
        ask.loose = [word.upper() if word in FUNCTION_WORDS and roll() < 0.3 else word for word in ask.loose]
        for words in ask.required + ask.excluded:
            if len(words) == 1 and roll() < 0.5:
                words[0] = f'"{words[0]}"'
        return ask
