"""An app's sqlite3 adapters and converters change nothing that the store writes or reads."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tfidf_store import Store

DETECT = sqlite3.PARSE_DECLTYPES | sqlite3.PARSE_COLNAMES


@pytest.fixture(autouse=True)
def registered():
    converters, adapters = dict(sqlite3.converters), dict(sqlite3.adapters)
    for name in ("BOOLEAN", "INTEGER", "TEXT", "BLOB", "FLOAT", "VARCHAR"):
        sqlite3.register_converter(name, lambda stored: "converted")
    for kind in (bool, int, float, str, bytes, bytearray, memoryview):
        sqlite3.register_adapter(kind, lambda value: "adapted")
    yield
    for registry, usual in ((sqlite3.converters, converters), (sqlite3.adapters, adapters)):
        registry.clear()
        registry.update(usual)


def use(store, folder):
    (note := folder / "note.txt").write_text("Comet tails glow. " * 9)
    store.add_files(note, chunk=10)
    store.add("A comet.", id="short", metadata={"seen": True})
    store.optimize()
    assert [hit.text for hit in store.search("comet", where={"seen": True})] == ["A comet."]
    assert store.add_files(note).unchanged == 1
    assert store.check() == []


@pytest.mark.parametrize("fixture", [None, "0001.db"])
def test_on_the_apps_connection(path, fixture):
    if fixture:
        shutil.copy(Path(__file__).parents[1] / "fixtures" / fixture, path)
    with closing(sqlite3.connect(path, detect_types=DETECT)) as app:
        use(Store(app), path.parent)
        assert app.execute("SELECT id, ? FROM tfidf_documents", [1]).fetchone() == ("converted", "adapted")


def test_on_our_own_connections(store, path):
    use(store, path.parent)
    store.backup(path.with_name("copy.db"))


def test_on_an_async_connection(store, path):
    pytest.importorskip("aiosqlite")
    from sqlalchemy.ext.asyncio import create_async_engine

    async def main():
        engine = create_async_engine(f"sqlite+aiosqlite:///{path}", connect_args={"detect_types": DETECT})
        try:
            async with engine.begin() as connection:
                await connection.run_sync(lambda app: use(store.using(app), path.parent))
        finally:
            await engine.dispose()

    asyncio.run(main())
