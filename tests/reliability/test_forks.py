import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from scripts.trials.children import FORKING, Child, results
from tfidf_store import StorageError, Store, forks


def test_a_child_loses_nothing_when_its_parent_closes_the_store(path):
    store = Store(path)
    store.add("before the fork")
    has_begun, is_closed = FORKING.Event(), FORKING.Event()

    def write():
        store.add("child")
        has_begun.set()
        is_closed.wait(60)
        for _ in range(11):
            store.add("child")

    child = Child(write)
    assert has_begun.wait(60)
    store.add("parent")
    store.close()
    is_closed.set()
    child.result()
    with Store(path) as store:
        assert (store.count("child"), len(store), store.check()) == (12, 14, [])


def test_a_search_sees_each_commit_of_other_processes(path):
    with Store(path) as store:
        for generation in range(1, 4):
            results([Child(store.add, "forked") for _ in range(2)])
            assert store.count("forked") == 2 * generation


@pytest.mark.parametrize("in_memory", [False, True])
def test_forking_while_other_threads_search_and_write(path, in_memory):
    stop = threading.Event()

    def repeat(action):
        while not stop.wait(0.0001):
            action()

    def write_at_length():
        with store.transaction():
            store.add("busy", id="busy")
            store.vocabulary()

    def in_child():
        store.add("child")
        return store.count("rocket"), store.check()

    with Store(":memory:" if in_memory else path) as store, ThreadPoolExecutor(3) as pool:
        store.add_many(["rocket"] * 3)
        actions = [write_at_length, lambda: store.search("rocket"), lambda: store.search("busy rocket")]
        threads = [pool.submit(repeat, action) for action in actions]
        try:
            assert [Child(in_child).result() for _ in range(6)] == [(3, [])] * 6
        finally:
            stop.set()
        for thread in threads:
            thread.result()
        assert store.count("child") == (0 if in_memory else 6)


def refuses_everything(store):
    for use in (lambda: store.search("x"), lambda: store.add("x"), lambda: store.get("x")):
        with pytest.raises(StorageError, match="forked in the middle of a transaction"):
            use()
    store.close()


def test_a_child_forked_inside_a_transaction_is_refused(path):
    with Store(path) as store:
        with store.transaction():
            store.add("kept")
            Child(refuses_everything, store).result()
            with pytest.raises(AssertionError, match="forked in the middle"):
                Child(Store, path).result()
        assert (len(store), store.check()) == (1, [])


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_fork_does_not_wait_for_ever(path, in_memory, monkeypatch):
    monkeypatch.setattr(forks, "WAIT_SECONDS", 0.01)
    with Store(":memory:" if in_memory else path) as store, ThreadPoolExecutor(1) as thread:
        transaction = store.transaction()
        thread.submit(transaction.__enter__).result()
        try:
            Child(refuses_everything, store).result()
        finally:
            thread.submit(transaction.__exit__, None, None, None).result()


def test_a_child_that_unwinds_its_parents_transaction_does_no_harm(path):
    script = """if True:
        import os, sys
        from tfidf_store import Store

        with Store(sys.argv[1]) as store, store.transaction():
            with store._collection.tables() as sql:
                sql.run("PRAGMA cache_size = 1")  # So the transaction spills into the WAL.
            store.add_many(f"word{n} " * 200 for n in range(300))
            if not os.fork():
                sys.exit()
            os.wait()
            assert store.check() == []
    """
    subprocess.run([sys.executable, "-c", script, path], check=True, timeout=120)
    with Store(path) as store:
        assert (len(store), store.check()) == (300, [])


def test_a_lock_held_by_another_thread_is_free_in_the_child():
    lock = forks.Lock()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(lock.acquire).result()
        assert Child(lambda: lock.acquire(0)).result() is True
        assert not lock.acquire(0)


def test_a_fork_waits_for_a_lock_that_delays_it():
    lock, is_held, steps = forks.Lock(delays_fork=True), threading.Event(), []

    def work():
        with lock:
            is_held.set()
            time.sleep(0.05)
            steps.append("finished")

    threading.Thread(target=work).start()
    is_held.wait()
    assert Child(lambda: (steps, lock.acquire(0))).result() == (["finished"], True)
