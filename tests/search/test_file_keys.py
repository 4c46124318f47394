"""`$folder`, `$type` and `$modified`."""

import os
from datetime import date, datetime

import pytest

from tfidf_store import Store

FILES = {"top.txt": 7, "notes/a.md": 9, "notes/old/b.MD": 8, "notes2/c.txt": 10}


def touch(path, day):
    os.utime(path, (datetime(2031, 3, day, 23, 30).timestamp(),) * 2)


@pytest.fixture
def home(tmp_path):
    for name, day in FILES.items():
        path = tmp_path / "home" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("word")
        touch(path, day)
    return tmp_path / "home"


@pytest.fixture
def store(home):
    with Store(home / "s.db") as store:
        store.sync(home)
        store.add("word", id="notes/typed.md")
        yield store


def found(store, **where):
    return sorted(store.ids(where={f"${key}": condition for key, condition in where.items()}))


def test_a_folder_holds_all_that_lies_under_it(store, home):
    assert found(store, folder="notes") == found(store, folder="./notes/") == ["notes/a.md", "notes/old/b.MD"]
    assert found(store, folder={"$ne": "notes"}) == ["notes/typed.md", "notes2/c.txt", "top.txt"]
    for folder in (home, home.parent, home.anchor):
        assert found(store, folder=store.file_id(folder)) == sorted(FILES)
    assert store.facets("$folder") == {".": 4, "notes": 2, "notes/old": 1, "notes2": 1}
    assert [hit.id for hit in store.search(None, order_by="$folder")] == [*FILES, "notes/typed.md"]


def test_a_folder_outside_the_stores_own(store, tmp_path):
    (tmp_path / "away").mkdir()
    (tmp_path / "away" / "d.txt").write_text("word word word word")
    store.add_files(tmp_path / "away", chunk=2)
    assert store.count(where={"$folder": store.file_id(tmp_path / "away")}) == 2
    assert store.count(where={"$folder": store.file_id(tmp_path)}) == 6
    assert store.count(where={"$folder": "."}) == 4


def test_a_type_is_an_extension_in_any_case(store):
    assert found(store, type="md") == found(store, type={"$in": [".Md"]}) == ["notes/a.md", "notes/old/b.MD"]
    assert store.facets("$type") == {"md": 2, "txt": 2}


def test_modification_times_are_local(store):
    assert found(store, modified={"$gt": date(2031, 3, 9)}) == ["notes2/c.txt"]
    assert found(store, modified="2031-03-09") == ["notes/a.md"]
    assert found(store, modified={"$nin": ["2031-03-09", "2031-03-08"], "$lte": "2031-03-09"}) == ["top.txt"]
    moment = datetime(2031, 3, 9, 23, 30)
    for bound in (moment, moment.astimezone(), moment.timestamp(), "2031-03-09T23:30"):
        assert found(store, modified={"$gte": bound}) == ["notes/a.md", "notes2/c.txt"]
    assert store.facets("$modified", ranges=["2031-03-08"]) == {"..2031-03-08": 1, "2031-03-08..": 3}


def test_a_touched_file_has_its_new_time(store, home):
    assert store.search("word", order_by="-$modified")[0].id == "notes2/c.txt"
    touch(home / "top.txt", 20)
    store.sync(home)
    assert store.search("word", order_by="-$modified")[0].id == "top.txt"


def test_each_collection_has_its_own_files(store, home):
    other = store.collection("other")
    touch(home / "top.txt", 1)
    other.add_files(home / "top.txt", metadata={"k": 1})
    assert found(other, type="txt") == found(other, modified="2031-03-01") == ["top.txt"]
    assert found(store, modified="2031-03-01") == []
    assert (other.metadata_keys(), store.metadata_keys()) == ({"k": 1}, {})
