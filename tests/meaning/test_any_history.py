"""After any history of writes, rollbacks and kills, a search with a model equals a brute-force ranking."""

import math
import random
import signal
import subprocess
import sys
from collections import Counter

import pytest

from tests.index.conftest import small_thresholds  # noqa: F401
from tests.index.history import FILTERS, History
from tests.meaning.stand_in import hashed
from tests.oracle import RANKINGS, Ask, Entry, Oracle, assert_same, in_order
from tfidf_store import BM25, Store
from tfidf_store.thresholds import THRESHOLDS

PASSAGE_WORDS = 8


@pytest.fixture(autouse=True)
def small_passages(monkeypatch, small_thresholds):  # noqa: F811
    monkeypatch.setattr("tfidf_store.meaning.embedder.PASSAGE_WORDS", PASSAGE_WORDS)
    monkeypatch.setattr("tfidf_store.meaning.embedder._PASSAGES_PER_COMMIT", 20)
    monkeypatch.setattr("tfidf_store.meaning.embedder._UNSWEPT_PASSAGES", 30)
    monkeypatch.setattr(THRESHOLDS, "passages_per_block", 16)


def in_8_bits(text):
    [vector] = hashed([text])
    most = max(map(abs, vector)) or 1
    return [round(each / most * 127) for each in vector]


def nearest_cosine(query, entry):
    words = entry.text.split()
    passages = (
        " ".join([entry.title, *words[at : at + PASSAGE_WORDS]]) for at in range(0, len(words), PASSAGE_WORDS)
    )
    return max(
        0,
        *(
            sum(a * b for a, b in zip(query, vector, strict=True)) / math.hypot(*query) / math.hypot(*vector)
            for vector in map(in_8_bits, set(passages))
        ),
    )


def brute_force(oracle, ask, ranking, passes, weight, pending=()):
    by_words = dict(oracle.search(ask, ranking, passes))
    typed = ask.loose + [word for words in ask.required for word in words]
    ranking, most = RANKINGS.get(ranking, ranking), 1
    if isinstance(ranking, BM25):
        dfs = oracle.dfs()
        most = sum(count * oracle.idf(dfs[w], ranking) for w, count in Counter(typed).items() if dfs[w]) or 1
    query, scored = in_8_bits(" ".join(typed)), []
    for id, entry in oracle.entries.items():
        is_allowed = passes(entry.metadata) and not any(map(entry.has_phrase, ask.excluded))
        if id in by_words or (is_allowed and not ask.required):
            cosine = 0 if id in pending else nearest_cosine(query, entry)
            if id in by_words or cosine >= 0.3:
                scored.append((id, (1 - weight) * by_words.get(id, 0) / most + weight * cosine))
    return in_order(scored)


class MeaningHistory(History):
    pending = None
    """Inside our own transaction, the documents that it has added, which get their vectors after it."""

    def open(self):
        store = super().open()
        store.embed(hashed)
        return store

    def document(self):
        document = super().document()
        if self.pending is not None:
            self.pending.add(document.id)
        return document

    def transaction(self, store):
        self.pending = set()
        super().transaction(store)
        self.pending = None

    def compare_search(self, store):
        ask, ranking = self.ask(), self.random.choice(["pivoted", "tfidf", "bm25", "classic"])
        ask.loose = [word.rstrip("*") for word in ask.loose]
        where, passes = self.random.choice(FILTERS) if self.random.random() < 0.3 else (None, lambda _: True)
        weight, limit = self.random.choice([0.1, 0.4, 0.9]), self.random.choice([1, 3, 10, 500])
        options = {"ranking": ranking, "where": where, "meaning": weight}
        expected = brute_force(self.oracle, ask, ranking, passes, weight, self.pending or ())
        assert_same(store.search(str(ask), limit=limit, **options), expected[:limit], (ask, options))
        if expected and self.random.random() < 0.3:
            id, score = self.random.choice(expected)
            assert store.count(str(ask), **options) == len(expected)
            reaching = [other for _, other in expected if other >= score - 1e-13]
            assert store.count(str(ask), min_score=score, **options) == len(reaching)
            assert store.explain(str(ask), id, **options).score == pytest.approx(score, abs=1e-9)

    def compare_whole(self):
        super().compare_whole()
        assert self.stores[0].stats().pending_vectors == 0


@pytest.mark.parametrize("seed", range(3))
def test_hits_equal_a_brute_force_ranking_after_any_history(tmp_path, seed):
    MeaningHistory(tmp_path / "store.db", seed).run(100)


WRITER = """
import os, random, signal, sys
from tests.meaning import stand_in
from tfidf_store import Store
from tfidf_store.tables import passages

path, seed = sys.argv[1], int(sys.argv[2])
roll, calls = random.Random(seed), iter(range(10**6))

def dying(function):
    def call(*arguments):
        result = function(*arguments)
        if next(calls) == 20 + seed:
            os.kill(os.getpid(), signal.SIGKILL)
        return result
    call.__qualname__ = function.__qualname__
    return call

passages.add = dying(passages.add)  # So some die in the model, and some in the middle of saving vectors.
store = Store(path)
store.embed(dying(stand_in.hashed))
while True:
    store.add(" ".join(f"w{roll.randrange(30)}" for _ in range(6)), id=f"d{roll.randrange(15)}")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs SIGKILL")
def test_a_kill_leaves_documents_pending_and_embed_finishes_them(tmp_path, request):
    path = tmp_path / "store.db"
    for seed in range(4):
        run = subprocess.run([sys.executable, "-c", WRITER, path, str(seed)], cwd=request.config.rootpath)
        assert run.returncode == -signal.SIGKILL
        with Store(path) as store:
            oracle = Oracle((each.id, Entry(each.text)) for each in store.documents())
            ask = Ask([f"w{random.Random(seed).randrange(30)}", "w3"])
            assert (store.check(), store.stats().pending_vectors) == ([], 1)
            assert_same(store.search(str(ask), ranking="tfidf", meaning=0), oracle.search(ask)[:10])
            assert store.embed(hashed) == 1
            expected = brute_force(oracle, ask, "tfidf", lambda _: True, 0.4)
            assert_same(store.search(str(ask), ranking="tfidf"), expected[:10])
