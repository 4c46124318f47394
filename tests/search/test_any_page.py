"""Filters, orders, boosts and facets equal an oracle's, whatever was written before."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from tests import oracle
from tests.search import filter_oracle as brute
from tfidf_store import Document, Store
from tfidf_store.thresholds import THRESHOLDS

WORDS = ["ant", "bee", "cat", "dog", "eel"]
SETTINGS = {
    "usual": {},
    "often flushed": {"log_tokens": 400, "kept_log_entries": 8},
    "nothing kept": {"keeping_share": 1e9},
    "little cached": {"cache_bytes": 8000, "keeping_share": 30},
}


class History:
    def __init__(self, store, seed):
        self.store, self.random, self.model = store, Random(seed), oracle.Oracle()
        self.sources = {}
        self.filters = [brute.random_filter(self.random) for _ in range(4)]

    def add(self, count):
        random, documents = self.random, []
        for id in map(str, random.sample(range(90), count)):
            text, metadata = " ".join(random.choices(WORDS, k=3)), brute.random_metadata(random)
            self.sources[id] = random.choice([None, "s", "t", "u"])
            documents.append(Document(text, id=id, metadata=metadata, source=self.sources[id]))
            self.model.add(id, oracle.Entry(text, metadata=metadata))
        self.store.add_many(documents)

    def write(self):
        store, id, chance = self.store, self.random.choice(list(self.model.entries)), self.random.random()
        metadata = brute.random_metadata(self.random)
        if chance < 0.35:
            self.add(self.random.choice([1, 1, 6]))
        elif chance < 0.7:
            store.set_metadata(id, metadata)
            self.model.entries[id] = oracle.Entry(self.model.entries[id].text, metadata=metadata)
        elif chance < 0.85:
            store.remove(id)
            del self.model.entries[id]
        elif chance < 0.9:
            store.optimize()
        else:
            with suppress(ZeroDivisionError), store.transaction():
                store.set_metadata(id, metadata)
                store.add("ant", metadata=metadata)
                for where in self.filters:
                    store.search_page("ant", where=where, facets=brute.KEYS, boost="stars")
                raise ZeroDivisionError

    def matches(self, words, where, options):
        described = {id: entry.metadata for id, entry in self.model.entries.items()}
        if words:
            ranked = self.model.search(oracle.Ask(words), options["ranking"])
        else:
            ranked = [(id, 0.0) for id in described]
        if "boost" in options:
            scores = dict(ranked)
            boosts = {
                id: 1 if (stars := described[id].get("stars")) in (None, "") else stars for id in described
            }
            ranked = oracle.in_order([(id, scores[id] * boosts[id]) for id in described if id in scores])
        least = options.get("min_score", 0)
        return described, [
            (id, score)
            for id, score in ranked
            if score >= least and (where is None or brute.passes(where, described[id]))
        ]

    def compare(self):
        random, store = self.random, self.store
        where = random.choice([None, brute.random_filter(random), *self.filters])
        words = random.sample(WORDS, random.randrange(3))
        options = {"ranking": random.choice(["tfidf", "bm25"])}
        for name, value in [("boost", "stars"), ("min_score", 0.31)] if words else []:
            options |= {name: value} if random.random() < 0.4 else {}
        described, ranked = self.matches(words, where, options)

        keys = [random.choice(["", "-"]) + key for key in random.sample(brute.KEYS, random.randrange(4))]
        limit, offset, per_source = (random.choice(each) for each in ([1, 5, 99], [0, 0, 3], [None, None, 2]))
        expected, taken = [], Counter()
        for id, score in brute.ordered(ranked, described, keys):
            taken[source := self.sources[id]] += 1
            expected += [(id, score)] if None in (source, per_source) or taken[source] <= per_source else []

        query, key = " ".join(words) or None, random.choice(brute.KEYS)
        paging = {"limit": limit, "offset": offset, "order_by": keys or None, "per_source": per_source}
        note = query, where, options, paging, key
        hits = store.search(query, where=where, **options, **paging)
        oracle.assert_same(hits, expected[offset : offset + limit], note)
        scores = store.scores(query, where=where, **options, **paging)
        assert list(scores.items()) == [(hit.id, hit.score) for hit in hits], note
        assert store.search_page(query, where=where, **options, **paging).total == len(ranked), note
        page = store.search_page(query, where=where, facets=[key], **options, **paging)
        assert (page.hits, page.total) == (hits, len(ranked)), note
        assert store.count(query, where=where, **options) == len(ranked), note
        counts = list(page.facets[key].items())
        assert {(brute.kind(value), value): count for value, count in counts} == brute.facets(
            [described[id] for id, _ in ranked], key
        ), note
        assert list(store.facets(key, query, where=where, limit=3, **options).items()) == counts[:3], note


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("seed", range(3))
def test_pages_follow_any_history(seed, setting, monkeypatch):
    for name, value in SETTINGS[setting].items():
        monkeypatch.setattr(THRESHOLDS, name, value)
    with Store(":memory:") as store:
        history = History(store, f"{seed} {setting}")
        history.add(60)
        for _ in range(40):
            history.write()
            for _ in range(history.random.randrange(4)):
                history.compare()


def test_filters_equal_a_plain_evaluation():
    random = Random(1)
    described = [{}, *({"k": value, 'é"': random.choice(brute.VALUES)} for value in brute.VALUES * 6)]
    with Store(":memory:") as store:
        store.add_many(Document("word", id=str(n), metadata=each) for n, each in enumerate(described))
        exhaustive = [{"k": {"$eq": value}} for value in brute.VALUES]
        exhaustive += [
            {"k": {name: at}} for name in brute.COMPARISONS for at in brute.NUMBERS + brute.STRINGS
        ]
        for where in exhaustive + [brute.random_filter(random) for _ in range(200)]:
            expected = [str(n) for n, metadata in enumerate(described) if brute.passes(where, metadata)]
            assert store.ids(where=where) == expected, where
