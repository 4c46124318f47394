"""After any history of writes, every answer equals the oracle's."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest

from tests.index.history import SPELLINGS, History, RelevanceHistory
from tests.oracle import Oracle, assert_same
from tfidf_store import Analyzer, Store, kernel
from tfidf_store.thresholds import THRESHOLDS

pytestmark = pytest.mark.usefixtures("small_thresholds")


@pytest.mark.parametrize("seed", range(6))
def test_answers_equal_the_oracle_after_any_history(tmp_path, monkeypatch, seed):
    if seed % 3 == 0:  # Never measure afresh, which would hide what patching gets wrong.
        monkeypatch.setattr(THRESHOLDS, "patched_share", 1e9)
    History(tmp_path / "store.db", seed).run(200)


@pytest.mark.parametrize(("seed", "spelling"), list(enumerate(SPELLINGS, 19))[1:])
def test_answers_equal_the_oracle_under_other_analyzers(tmp_path, seed, spelling):
    History(tmp_path / "store.db", seed, spelling).run(100)


@pytest.mark.parametrize(("seed", "spelling"), [(60, "plain"), (61, "heavy titles")])
def test_relevance_equals_the_oracle_after_any_history(tmp_path, seed, spelling):
    RelevanceHistory(tmp_path / "store.db", seed, spelling).run(70)


def test_a_short_history_in_the_kernel_that_was_asked_for(tmp_path):
    assert not (kernel.IS_COMPILED and os.environ.get("TFIDF_STORE_PLAIN_KERNEL"))
    History(tmp_path / "store.db", 30, "stems").run(100)


def test_the_uncompiled_kernel_passes_too(request):
    """There a read out of bounds is an IndexError."""
    tests = [
        f"{__file__}::test_a_short_history_in_the_kernel_that_was_asked_for",
        "tests/search/test_any_highlight.py::test_a_few_highlights_in_the_kernel_that_was_asked_for",
        "tests/reliability/test_trials.py::test_the_kernel_reads_any_bytes_within_bounds_or_refuses_them",
    ]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests],
        cwd=request.config.rootpath,
        env=os.environ | {"TFIDF_STORE_PLAIN_KERNEL": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize(
    "analyzer",
    [Analyzer(ngrams=2, language="english"), Analyzer(chars=3), Analyzer(fields={"group": 2})],
    ids=["ngrams", "chars", "fields"],
)
def test_what_the_oracle_cannot_score_equals_a_store_that_was_loaded_at_once(tmp_path, analyzer):
    history = History(tmp_path / "unused.db", 40)
    with Store(tmp_path / "store.db", analyzer=analyzer) as store:
        for _ in range(3):
            for _ in range(25):
                history.write(store)
            assert store.check() == []
            with Store(":memory:", analyzer=analyzer) as fresh:
                fresh.add_many(store.documents())
                fresh.optimize()
                for query in (f"{history.ask()} 1" for _ in range(15)):
                    expected = [(hit.id, hit.score) for hit in fresh.search(query, limit=4)]
                    assert_same(store.search(query, limit=4), expected, query)


@pytest.fixture
def frequent_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


@pytest.mark.parametrize("seed", [50, 52])
def test_threads_beside_a_writer_each_see_one_commit_that_is_not_stale(tmp_path, frequent_switches, seed):
    history = History(tmp_path / "store.db", seed)
    store, states, has_searched = history.stores[0], [Oracle()], threading.Semaphore(0)
    asks, is_done = [history.ask() for _ in range(20)], threading.Event()

    def search(random):
        seen = {}
        try:
            while not is_done.is_set():
                ask, ranking, oldest = random.choice(asks), random.choice(history.rankings), len(states) - 1
                hits = store.search(str(ask), ranking=ranking, limit=3)
                seen[oldest] = ask, ranking, hits, slice(oldest, len(states) + 1)
                has_searched.release()
        finally:
            has_searched.release(1000)  # The writer must not wait for a thread that has failed.
        return seen.values()

    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(search, Random(number)) for number in range(3)]
        try:
            for step in range(1, 121):
                has_searched.acquire()
                action = (
                    history.upkeep if step % 40 == 0 else history.write if step % 9 else history.transaction
                )
                action(history.stores[step % 5 == 0])
                states.append(Oracle(history.oracle.entries))
        finally:
            is_done.set()
    for ask, ranking, hits, possible in (each for search in searches for each in search.result()):
        for state in states[possible]:
            with suppress(AssertionError):
                assert_same(hits, state.search(ask, ranking)[:3])
                break
        else:
            pytest.fail(f"{hits} is right for none of the commits {possible}, given {ask} and {ranking}")
    history.compare_whole()
