"""`similar_many` gives each text or id what brute force does, and what `similar` does."""

import math
import os
import random
import subprocess
import sys
from collections import Counter

import pandas as pd
import polars as pl
import pytest

from tests.index.conftest import small_thresholds  # noqa: F401
from tests.index.history import FILTERS, SPELLINGS, History
from tests.oracle import RANKINGS, assert_same, cosine, in_order, tf
from tfidf_store import Analyzer, Document, DocumentNotFoundError, InvalidInputError, Store, TfIdf

COSINES = [
    *map(RANKINGS.get, ["tfidf", "classic", "sklearn"]),
    TfIdf("binary", "plain"),
    TfIdf("log", "none"),
]
NAMES = {"1": "Acme Corporation", "2": "Globex Ltd", "3": "ACME Corp.", "4": "Initech"}


@pytest.fixture
def firms():
    with Store(":memory:", analyzer=Analyzer(chars=3)) as store:
        store.add_many(Document(name, id=id, metadata={"n": int(id)}) for id, name in NAMES.items())
        yield store


def pairs(hits):
    return [(hit.id, hit.score) for hit in hits]


def compare_with_oracle(history, store):
    oracle, choose = history.oracle, history.random.choice
    ranking, limit, least = choose(COSINES), choose([1, 2, 5, 500]), choose([None, None, 0.21, 0.83])
    where, passes = choose([*FILTERS, *[(None, lambda _: True)] * 4])
    vectors, dfs = oracle.vectors(ranking), oracle.dfs()

    def vector_of(words):
        counts = Counter(words).items()
        return {word: tf(n, len(words), ranking) * oracle.idf(dfs[word] or 1, ranking) for word, n in counts}

    def nearest(vector, own=None):
        scored = in_order(
            (id, cosine(vector, other))
            for id, other in vectors.items()
            if id != own and other.keys() & vector.keys() and passes(oracle.entries[id].metadata)
        )
        return [pair for pair in scored if pair[1] >= (least or 0)][:limit]

    options = {"ranking": ranking, "limit": limit, "where": where, "min_score": least}
    ids = history.some_ids(6)
    for id, hits in zip(ids, store.similar_many(ids=ids, **options), strict=True):
        assert_same(hits, nearest(vectors[id], id), (id, options))
    asked = [history.words(choose([2, 20])) + choose([[], ["each"], ["new1", "new1"]]) for _ in range(6)]
    texts = [" ".join(history.spelt(words)) for words in asked]
    for words, hits in zip(asked, store.similar_many(texts, **options), strict=True):
        assert_same(hits, nearest(vector_of(words)) if vectors else [], (words, options))


@pytest.mark.usefixtures("small_thresholds")
@pytest.mark.parametrize(("seed", "spelling"), list(enumerate(SPELLINGS)))
def test_hits_equal_the_oracle_after_any_history(tmp_path, seed, spelling):
    history = History(tmp_path / "store.db", seed, spelling)
    for step in range(60):
        history.step()
        if step % 2:
            compare_with_oracle(history, history.random.choice(history.stores))
    for store in history.stores:
        store.close()


@pytest.mark.parametrize(
    "analyzer",
    [Analyzer(chars=3), Analyzer("english", ngrams=2), Analyzer(vocabulary=["ab", "ba", "abc"])],
    ids=["chars", "ngrams", "vocabulary"],
)
def test_hits_equal_those_of_similar(analyzer):
    """The store is large enough to have both rare and common tokens, and the lists for several threads."""
    chance = random.Random(1)

    def name():
        words = ["".join(chance.choices("abcdefgéH中", k=chance.randint(1, 4))) for _ in range(4)]
        return chance.choice(" -_").join(
            words[: chance.randint(1, 4)] + chance.choice([[], ["ltd"], ["and co"]])
        )

    with Store(":memory:", analyzer=analyzer) as store:
        store.add_many(Document(name(), id=str(number)) for number in range(1500))
        texts, ids = [name() for _ in range(200)], chance.choices(range(1500), k=200)
        for text, hits in zip(texts, store.similar_many(texts, limit=3), strict=True):
            assert_same(hits, pairs(store.similar(text=text, limit=3)), text)
        for id, hits in zip(ids, store.similar_many(ids=ids, limit=80), strict=True):
            assert_same(hits, pairs(store.similar(id, limit=80)), id)


def test_the_uncompiled_kernel_stays_within_bounds(request):
    test = f"{__file__}::test_hits_equal_the_oracle_after_any_history[0-plain]"
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test],
        cwd=request.config.rootpath,
        env=os.environ | {"TFIDF_STORE_PLAIN_KERNEL": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize(
    "column", [list, iter, pd.Series, lambda values: pd.Series(values, dtype="string"), pl.Series]
)
def test_a_missing_value_has_no_hits(firms, column):
    assert list(map(len, firms.similar_many(column([None, "initech", "", "?!"]), limit=1))) == [0, 1, 0, 0]
    assert list(map(len, firms.similar_many(ids=column([None, "1"]), limit=1))) == [0, 1]
    assert firms.similar_many([math.nan, pd.NaT]) == [[], []]


def test_a_text_has_no_operators_and_a_copy_scores_1(firms):
    [[hit]] = firms.similar_many(['-Globex "Ltd'], min_score=1)
    assert (hit.id, hit.text, hit.snippet, hit.metadata) == ("2", "Globex Ltd", "Globex Ltd", {"n": 2})
    assert hit.score == 1


def test_nothing_to_ask_or_to_find(firms):
    assert firms.similar_many([]) == []
    assert firms.similar_many(["acme"], limit=0) == firms.similar_many(["acme"], where={"n": 9}) == [[]]
    assert len(firms.similar_many(["acme"], limit=10**30)[0]) == 2
    with Store(":memory:") as empty:
        assert empty.similar_many(["acme"]) == [[]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either texts or ids"),
        ({"texts": [], "ids": []}, "either texts or ids"),
        ({"texts": "acme"}, "several texts"),
        ({"ids": "12"}, "several ids"),
        ({"texts": pd.DataFrame({"name": ["a"]})}, "one column"),
        ({"texts": ["a", 7]}, "text 1 must be a string"),
        ({"texts": [], "limit": -1}, "limit"),
        ({"texts": [], "min_score": "high"}, "min_score"),
    ],
)
def test_bad_arguments_are_named(firms, arguments, cause):
    with pytest.raises(InvalidInputError, match=cause):
        firms.similar_many(**arguments)


def test_an_unknown_id_is_named(firms):
    with pytest.raises(DocumentNotFoundError, match="'9'"):
        firms.similar_many(ids=[1, 9])


def test_all_come_from_one_snapshot_with_progress(tmp_path):
    steps = []

    def remove_meanwhile(done, total):
        steps.append((done, total))
        other.remove("a")

    with Store(tmp_path / "store.db") as store, Store(tmp_path / "store.db") as other:
        store.add("acme", id="a")
        found = store.similar_many(["acme"] * 300, progress=remove_meanwhile)
    assert [hit.text for hits in found for hit in hits] == ["acme"] * 300
    assert len(steps) > 1 and steps == sorted(steps) and steps[-1] == (300, 300)


def test_a_write_by_progress_on_the_same_connection_is_not_taken_for_damage(firms):
    with pytest.raises(InvalidInputError, match="progress callback"):
        firms.similar_many(["acme"], progress=lambda done, total: firms.remove("1"))


def test_ctrl_c_leaves_the_store_usable(firms):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        firms.similar_many(["acme"] * 1000, progress=interrupt)
    assert firms.remove("1") == 1


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames_have_a_row_for_each_pair(firms, library):
    found = firms.similar_many(["acme corp", None, "initech"])
    frame = found.to_frame(library)
    assert {name: list(frame[name]) for name in ("position", "query", "rank", "id", "text")} == {
        "position": [0, 0, 2],
        "query": ["acme corp", "acme corp", "initech"],
        "rank": [1, 2, 1],
        "id": ["3", "1", "4"],
        "text": ["ACME Corp.", "Acme Corporation", "Initech"],
    }
    assert list(frame["score"]) == [hit.score for hits in found[:] for hit in hits]
    frame = firms.duplicates(0.3).to_frame(library)
    assert [list(frame[name]) for name in ("id_a", "id_b")] == [["1"], ["3"]]
    assert list(frame["score"]) == [pytest.approx(firms.similarity("1", "3"))]
    assert firms.duplicates(1).to_frame(library).shape == (0, 3)
