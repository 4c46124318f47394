"""A read follows the file at the path, or raises. It is never silently stale."""

import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tfidf_store import StorageError, Store, StoreError


def build(path, count, collection=None):
    with Store(path, collection=collection) as store:
        store.add_many(["rocket"] * count)
    return path


def elsewhere(code, *arguments):
    subprocess.run([sys.executable, "-c", f"import sys; {code}", *arguments], check=True, timeout=60)


@pytest.mark.parametrize("publish", [os.replace, shutil.copyfile])
def test_readonly_stores_follow_a_new_file_on_every_thread(path, publish):
    build(path, 1)
    with Store(path, readonly=True) as one, Store(path, readonly=True) as two, ThreadPoolExecutor(3) as pool:
        for count in (300, 2, 50):
            publish(build(path.with_name(f"{count}.db"), count), path)
            assert set(pool.map(lambda store: store.count("rocket"), [one, two] * 10)) == {count}
            assert (len(one), two.check()) == (count, [])


@pytest.mark.parametrize("name", [None, "news"])
def test_searches_that_run_while_the_file_is_replaced_see_one_file_or_the_other(path, name):
    build(path, 1, name)
    successors = [build(path.with_name(f"{count}.db"), count, name) for count in range(2, 12)]
    with Store(path, collection=name, readonly=True) as store, ThreadPoolExecutor(3) as pool:
        for count, successor in enumerate(successors, 2):
            counts = pool.map(store.count, ["rocket"] * 100)
            os.replace(successor, path)
            assert store.count("rocket") == count
            assert set(counts) <= {count - 1, count}


@pytest.mark.parametrize(
    "count",
    [len, lambda store: len(store.ids()), lambda store: store.count("rocket"), lambda s: s.df("rocket")],
)
def test_a_collection_is_found_by_its_name_in_a_new_file(path, count):
    with Store(build(path, 1, "news"), collection="news", readonly=True) as store:
        assert count(store) == 1
        os.replace(build(path.with_name("new.db"), 2, "news"), path)
        assert count(store) == 2
        os.replace(build(path.with_name("new.db"), 3, "sport"), path)
        with pytest.raises(StoreError, match="'news' was dropped, or is not in the new file"):
            count(store)
        os.replace(build(path.with_name("new.db"), 4, "news"), path)
        assert count(store) == 4


def test_a_collection_is_found_by_its_name_through_an_apps_connection(path):
    with Store(build(path, 1, "news"), collection="news", readonly=True) as store:
        os.replace(build(path.with_name("new.db"), 2, "news"), path)
        with closing(sqlite3.connect(path)) as connection:
            assert store.using(connection).count("rocket") == 2


def test_the_old_files_wal_is_not_laid_over_its_successor(store, path):
    with Store(path, readonly=True) as reader:
        store.close()
        os.replace(build(path.with_name("new.db"), 300), path)
        for _ in range(2):
            with pytest.raises(StorageError, match="-wal may hold pages of the old file"):
                reader.count("rocket")
        os.remove(f"{path}-wal")
        assert reader.count("rocket") == 300


def test_a_store_that_can_write_raises_once_its_file_is_replaced(store, path):
    os.replace(build(path.with_name("new.db"), 2), path)
    with pytest.raises(StorageError, match="replaced"):
        store.count("rocket")


def test_a_readonly_store_raises_while_its_file_is_gone(path):
    with Store(build(path, 1), readonly=True) as store:
        away = path.rename(path.with_name("away.db"))
        with pytest.raises(StorageError, match="deleted"):
            len(store)
        away.rename(path)
        assert len(store) == 1


@pytest.mark.parametrize("readonly", [False, True])
def test_a_store_whose_locks_were_dropped_misses_no_write(path, readonly):
    with Store(build(path, 1), readonly=readonly) as store:
        shutil.copy(path, path.with_name("copy.db"))
        elsewhere("import tfidf_store as t; t.Store(sys.argv[1]).close()", path)
        if os.path.exists(f"{path}-wal"):
            pytest.skip("newer versions of SQLite see that the WAL is in use, and keep it")
        elsewhere("import os, tfidf_store as t; s = t.Store(sys.argv[1]); s.add('rocket'); os._exit(0)", path)
        for read in (store.__len__, lambda: store.count("rocket"), lambda: Store(path)):
            with pytest.raises(StorageError, match="-wal was deleted"):
                read()
    with Store(path) as store:
        assert (len(store), store.check()) == (2, [])


# As `litestream restore -f` does it, but failing where that would wait for our lock.
REWRITE = """import fcntl
pages = bytearray(open(sys.argv[1], "rb").read())
pages[18:20] = [int(sys.argv[3])] * 2  # The journal mode.
pages[24:28] = pages[92:96] = bytes(4)  # The change counter stays the same.
with open(sys.argv[2], "r+b") as replica:
    fcntl.lockf(replica, fcntl.LOCK_EX | fcntl.LOCK_NB)
    replica.write(pages)
"""


def test_a_readonly_store_follows_a_replica_that_is_rewritten_in_place(path):
    source = build(path.with_name("source.db"), 1)
    shutil.copy(source, path)
    path.with_name(f"{path.name}-txid").touch()
    with Store(path, readonly=True) as store:
        for count, mode in enumerate("2111", 2):
            before = path.stat()
            elsewhere(REWRITE, build(source, 1), path, mode)
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
            assert (store.count("rocket"), len(store)) == (count, count)
