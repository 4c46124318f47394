import os
import sqlite3
import stat
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from scripts.trials.children import FORKING, Child
from tests.database.outside import names_in, query
from tfidf_store import InvalidInputError, NotAStoreError, ReadOnlyError, StorageError, Store, StoreError

NOBODY = 65534
ODD_NAMES = ["a?mode=ro", "%41", "a#b", "file:x", 'it\'s "so"', " é 日本 ", os.fsdecode(b"\xff"), "n" * 240]


@pytest.mark.parametrize("name", ODD_NAMES, ids=range(len(ODD_NAMES)))
def test_any_file_name_means_itself(tmp_path, name):
    (copies := tmp_path / "copies").mkdir()
    with Store(tmp_path / name) as store, closing(sqlite3.connect(tmp_path / name)) as connection:
        store.add("rocket")
        assert len(store.using(connection)) == 1
        store.backup(copies / name)
    with Store(copies / name, readonly=True) as store:
        assert len(store) == 1
    assert (names_in(tmp_path), names_in(copies)) == (sorted([name, "copies"]), [name])


def test_a_relative_path_survives_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Store("here.db") as store:
        monkeypatch.chdir("/")
        Child(store.add, "rocket").result()
        assert len(store) == 1


@pytest.mark.parametrize("readonly", [False, True])
@pytest.mark.parametrize("content", [b"x", b"A letter, not a database. " * 100, None])
def test_a_file_that_is_no_store_is_left_unchanged(path, content, readonly):
    path.write_bytes(content) if content else query(path, "CREATE TABLE orders (n)")
    before = path.read_bytes(), path.stat().st_mode
    with pytest.raises(NotAStoreError, match="not a store"):
        Store(path, readonly=readonly)
    assert (path.read_bytes(), path.stat().st_mode) == before
    assert names_in(path.parent) == [path.name]


@pytest.mark.parametrize("readonly", [False, True])
@pytest.mark.parametrize(
    "name", [".", "pipe", "pipe/store.db", "absent/store.db", "n" * 300, "\0", "\ud800"], ids=range(7)
)
def test_an_impossible_path_gives_our_error(tmp_path, name, readonly):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(StoreError):
        Store(tmp_path / name, readonly=readonly)
    assert names_in(tmp_path) == ["pipe"]


@pytest.mark.parametrize("target", ["", None, 7, b"store.db"])
def test_a_target_of_another_kind_is_refused(target):
    with pytest.raises(InvalidInputError):
        Store(target)


@pytest.mark.parametrize("exists_empty", [False, True])
def test_only_the_owner_can_read_a_new_store_or_a_backup(path, exists_empty):
    usual = os.umask(0)
    try:
        if exists_empty:
            path.touch()
        with Store(path) as store:
            store.add("private")
            store.backup(path.with_name("copy.db"))
            modes = [stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()]
    finally:
        os.umask(usual)
    assert modes == [0o600] * 4


def test_a_closed_store_is_one_file_and_refuses_use(store, path):
    store.close()
    store.close()
    assert names_in(path.parent) == [path.name]
    with pytest.raises(StorageError, match="closed"):
        store.search("rocket")


def test_creating_and_opening_do_not_import_alembic(path):
    script = "import sys, tfidf_store as t; [t.Store(sys.argv[1]).close() for _ in 'ab']; print(*sys.modules)"
    assert "alembic" not in subprocess.check_output([sys.executable, "-c", script, path], text=True).split()


def test_opening_to_read_creates_and_writes_nothing(store, path):
    with pytest.raises(NotAStoreError, match="no store at"):
        Store(path.with_name("absent.db"), readonly=True)
    store.close()
    before = path.read_bytes()
    for readonly in (True, False):
        with Store(path, readonly=readonly) as reader:
            assert (reader.count("rocket"), reader.check()) == (1, [])
    assert (path.read_bytes(), names_in(path.parent)) == (before, [path.name])


def test_a_readonly_store_refuses_every_write_and_follows_others(store, path):
    with Store(path, readonly=True) as reader:
        for write in (
            lambda: reader.add("x"),
            lambda: reader.remove("launch"),
            reader.optimize,
            reader.reindex,
        ):
            with pytest.raises(ReadOnlyError, match="readonly=True"):
                write()
        assert len(reader) == 1
        store.add("comet")
        assert len(reader) == 2


@pytest.fixture
def shipped():
    """A store that anyone can reach, which pytest's own folders are not."""
    with tempfile.TemporaryDirectory() as folder:
        with Store(path := Path(folder, "shipped.db")) as store:
            store.add("rocket")
            store.search("rocket"), store.check()  # Imports, which the child may not be allowed to read.
        set_writable(path, False)
        yield path


def set_writable(path, is_writable):
    path.chmod(0o644 if is_writable else 0o444)
    path.parent.chmod(0o755 if is_writable else 0o555)


def drop_privileges(path):
    if os.geteuid() == 0:
        os.setuid(NOBODY)
    with pytest.raises(PermissionError):
        path.with_name("probe").touch()


@pytest.mark.parametrize("readonly", [True, False])
def test_a_store_in_a_readonly_folder_can_be_searched(shipped, readonly):
    def read():
        drop_privileges(shipped)
        with Store(shipped, readonly=readonly) as store:
            with pytest.raises(ReadOnlyError):
                store.add("comet")
            return store.count("rocket"), store.check()

    assert Child(read).result() == (1, [])
    assert names_in(shipped.parent) == [shipped.name]


@pytest.mark.parametrize("stays_open", [False, True])
def test_a_reader_in_a_readonly_folder_follows_the_owners_writes(shipped, stays_open):
    has_read, has_written = FORKING.Event(), FORKING.Event()

    def read():
        drop_privileges(shipped)
        with Store(shipped, readonly=True) as store:
            before = store.count("rocket")
            has_read.set()
            has_written.wait(60)
            return before, store.count("rocket")

    child = Child(read)
    assert has_read.wait(60)
    set_writable(shipped, True)
    with Store(shipped) as store:
        store.add("another rocket " * 2000)
        if not stays_open:
            store.close()
        set_writable(shipped, False)
        has_written.set()
        assert child.result() == (1, 2)


@pytest.mark.parametrize("name", ["file:one?mode=memory&cache=shared", "file::memory:?cache=shared"])
def test_the_uri_of_a_database_in_memory_makes_no_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with Store(name) as store, closing(sqlite3.connect(name, uri=True)) as connection:
        store.add("rocket")
        assert len(store.using(connection)) == 1
    assert names_in(tmp_path) == []


@pytest.mark.parametrize("name", ["file:store.db?mode=ro", "file:one?mode=memory&cache=odd"])
def test_another_uri_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(StoreError):
        Store(name)
    assert names_in(tmp_path) == []


def test_an_old_sqlite_is_refused_before_anything_is_made(path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StorageError, match=r"needs SQLite 3\.33 .* has 3\.31\.1"):
        Store(path)
    assert not path.exists()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 33, 0))
    Store(path).close()
