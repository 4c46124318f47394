"""A store whose file is renamed, replaced or deleted while it is open."""

import os
import shutil
import subprocess
import sys

import pytest

from tfidf_store import StorageError, Store


def ids_in(path):
    with Store(path, readonly=True) as store:
        assert store.check() == []
        return store.ids()


@pytest.mark.parametrize("name", ["renamed.db", "elsewhere/store.db"])
def test_a_renamed_store_keeps_its_commits(store, path, name):
    (path.parent / "elsewhere").mkdir()
    renamed = path.rename(path.parent / name)
    with pytest.raises(StorageError, match="moved, replaced or deleted"):
        store.add("too late")
    with pytest.raises(StorageError, match="moved, replaced or deleted"):
        store.count("rocket")
    store.close()
    assert ids_in(renamed) == ["launch"]
    assert not path.exists()


def test_a_renamed_store_keeps_its_commits_if_it_is_never_closed(path):
    script = """if True:
        import os, sys, tfidf_store
        store = tfidf_store.Store(sys.argv[1])
        store.add("rocket", id="a")
        os.rename(*sys.argv[1:])
    """
    subprocess.run([sys.executable, "-c", script, path, path.with_name("new.db")], check=True)
    assert ids_in(path.with_name("new.db")) == ["a"]


def test_a_write_during_which_the_file_moves_is_undone(store, path):
    with pytest.raises(StorageError, match="moved"), store.transaction():
        store.add("pending")
        renamed = path.rename(path.with_name("renamed.db"))
    store.close()
    assert ids_in(renamed) == ["launch"]


def test_a_moved_folder_takes_the_commits_along(tmp_path):
    (tmp_path / "old").mkdir()
    with Store(tmp_path / "old/store.db") as store:
        store.add("rocket", id="launch")
        (tmp_path / "old").rename(tmp_path / "new")
        with pytest.raises(StorageError, match="moved"):
            store.add("too late")
    assert ids_in(tmp_path / "new/store.db") == ["launch"]


@pytest.mark.parametrize("delete", [os.remove, lambda path: shutil.rmtree(path.parent)])
def test_a_deleted_store_acknowledges_no_write(store, path, delete):
    delete(path)
    with pytest.raises(StorageError, match="deleted"):
        store.add("lost")
    store.close()
    assert not path.exists()


def test_a_replaced_store_does_not_spoil_its_successor(store, path):
    with Store(path.with_name("next.db")) as successor:
        successor.add("comet", id="comet")
    path.with_name("next.db").replace(path)
    with pytest.raises(StorageError, match="replaced"):
        store.add("lost")
    store.close()
    assert ids_in(path) == ["comet"]


def test_closing_says_where_the_commits_are_while_another_has_the_file(store, path):
    with Store(path, readonly=True):
        renamed = path.rename(path.with_name("renamed.db"))
        with pytest.raises(StorageError, match=r"commits are in .*store\.db-wal; move it back"):
            store.close()
    renamed.rename(path)
    assert ids_in(path) == ["launch"]


def test_a_file_that_was_written_under_its_new_name_is_left_alone(store, path):
    renamed = path.rename(path.with_name("renamed.db"))
    script = "import sys, tfidf_store as t; t.Store(sys.argv[1]).add('comet', id='comet')"
    subprocess.run([sys.executable, "-c", script, renamed], check=True)
    with pytest.raises(StorageError, match="commits are in"):
        store.close()
    assert "comet" in ids_in(renamed)


def test_no_write_is_acknowledged_once_another_process_has_deleted_the_wal(store, path):
    path.read_bytes()  # This drops our locks, so the other process takes itself for the last user.
    script = "import sys, tfidf_store; tfidf_store.Store(sys.argv[1]).close()"
    subprocess.run([sys.executable, "-c", script, path], check=True)
    if os.path.exists(f"{path}-wal"):
        pytest.skip("newer versions of SQLite see that the WAL is in use, and keep it")
    with pytest.raises(StorageError, match="-wal was deleted"):
        store.add("would be lost")
    store.close()
    assert ids_in(path) == ["launch"]
