import asyncio
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from scripts.trials.writes import small_log
from tfidf_store import Document, StorageError, Store, StoreBusyError
from tfidf_store.database import memory, own_file


@pytest.fixture(params=["file", "memory", "connection"])
def store(request, path):
    with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as connection:
        target = {"file": path, "memory": ":memory:", "connection": connection}[request.param]
        with Store(target) as store:
            yield store


@contextmanager
def another_thread_writing(store):
    has_written, may_commit = threading.Event(), threading.Event()

    def write():
        with store.transaction():
            store.add("pending rocket", id="pending")
            assert store.count("pending") == 1
            has_written.set()
            may_commit.wait(60)

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        assert has_written.wait(60)
        try:
            yield
        finally:
            may_commit.set()
        writing.result()


def test_threads_share_a_store_and_see_whole_writes(store):
    def work(n):
        store.add_many(Document(f"twin own{n}", id=f"{side}{n}") for side in "ab")
        assert [hit.id for hit in store.search(f"own{n}")] == [f"a{n}", f"b{n}"]
        assert store.count("twin") % 2 == 0

    with small_log(), ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(40)))
    assert (len(store), store.check()) == (80, [])


def test_asyncio_to_thread(store):
    async def add_and_find(n):
        await asyncio.to_thread(store.add, f"word{n}", id=str(n))
        return (await asyncio.to_thread(store.search, f"word{n}"))[0].id

    async def main():
        return await asyncio.gather(*map(add_and_find, range(12)))

    assert asyncio.run(main()) == list(map(str, range(12)))


def test_a_reader_neither_waits_for_a_writer_nor_sees_its_work(path):
    with Store(path, timeout=0) as store:
        store.add("old rocket", id="old")
        with another_thread_writing(store):
            assert [hit.id for hit in store.search("rocket pending")] == ["old"]
            with Store(path, timeout=0) as newcomer:
                assert len(newcomer) == 1
        assert store.count("rocket") == 2


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_writer_waits_only_until_the_timeout(path, in_memory):
    with Store(":memory:" if in_memory else path, timeout=0.02) as store:
        with another_thread_writing(store), pytest.raises(StoreBusyError, match=r"another .* timeout"):
            store.add("late")
        store.add("in time")
        assert len(store) == 2


def test_a_writer_that_never_pauses_leaves_gaps_for_others(path, monkeypatch):
    class Clock:
        now, gaps = 0.0, 0

        def monotonic(self):
            self.now += 0.001
            return self.now

        def sleep(self, seconds):
            self.gaps += 1

    monkeypatch.setattr(own_file, "time", clock := Clock())
    with Store(path) as store:
        for _ in range(60):
            store.add("again")
    assert 1 <= clock.gaps <= 3


def test_closing_lets_another_threads_transaction_commit(path):
    store = Store(path)
    with another_thread_writing(store):
        store.close()
    assert [file.name for file in path.parent.iterdir()] == [path.name]
    with Store(path) as store:
        assert "pending" in store


def test_a_task_does_not_join_the_transaction_of_another(store):
    async def bystander():
        with pytest.raises(StoreBusyError, match="another task"):
            store.add("would be rolled back")

    async def main():
        with store.transaction():
            store.add("own")
            await asyncio.create_task(bystander())
            store.add("own")

    asyncio.run(main())
    assert len(store) == 2


def test_tasks_inside_a_transaction_belong_to_it(store):
    async def main():
        store.add("undone")

    with pytest.raises(KeyError), store.transaction():
        asyncio.run(main())
        raise KeyError
    assert len(store) == 0


def test_threads_take_turns_on_one_connection_whichever_using_they_came_by(path):
    with (
        Store(path, timeout=0.02) as store,
        closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as connection,
        another_thread_writing(store.using(connection)),
        pytest.raises(StoreBusyError, match="another thread"),
    ):
        store.using(connection).add("would join")


def test_a_thread_that_outlives_the_main_one_can_write(path):
    script = """if True:
        import sys, threading
        from tfidf_store import Store

        def write():
            threading.main_thread().join()
            with Store(sys.argv[1]) as store:
                store.add_many(f"word{n} " * 100 for n in range(2000))  # Enough to call for a worker.
                store.add("last")
                store.reindex()
                store.optimize()
                print(len(store), store.check())

        threading.Thread(target=write).start()
    """
    run = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, timeout=120)
    assert (run.stdout, run.stderr) == ("2001 []\n", "")


def test_a_writer_that_waits_for_a_store_in_memory_while_it_closes_gets_our_error(monkeypatch):
    store, take_turn = Store(":memory:"), memory.take_turn
    monkeypatch.setattr(memory, "take_turn", lambda *turn: store.close() or take_turn(*turn))
    with pytest.raises(StorageError, match="the store is closed"):
        store.add("rocket")
