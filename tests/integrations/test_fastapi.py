"""Async SQLAlchemy with aiosqlite, alone and behind FastAPI."""

import asyncio
import sys
from typing import Annotated

import pytest

from tests.database.outside import query
from tfidf_store import InvalidInputError, StorageError, Store

pytest.importorskip("aiosqlite")
pytest.importorskip("greenlet")
fastapi = pytest.importorskip("fastapi")
httpx = pytest.importorskip("httpx")

from sqlalchemy import text  # noqa: E402
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine  # noqa: E402

NEW_TICKET = text("INSERT INTO tickets VALUES (:id)")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "app.db"


@pytest.fixture(params=["wal", "delete"])
def store(request, path):
    Store(path).close()
    query(path, "CREATE TABLE tickets (id TEXT PRIMARY KEY)")
    query(path, f"PRAGMA journal_mode = {request.param}")
    with Store(path) as store:
        yield store


def run(path, main, **options):
    async def with_engine():
        engine = create_async_engine(f"sqlite+aiosqlite:///{path}", **options)
        try:
            return await asyncio.wait_for(main(engine), 120)
        finally:
            await engine.dispose()

    return asyncio.run(with_engine())


def tickets_app(engine, store):
    app = fastapi.FastAPI()

    async def transaction():
        async with AsyncSession(engine) as session, session.begin():
            yield session

    Session = Annotated[AsyncSession, fastapi.Depends(transaction, scope="function")]

    @app.put("/tickets/{id}")
    async def put(id: int, body: str, session: Session):
        await session.run_sync(lambda s: store.using(s.connection()).add(body, id=str(id)))
        await session.execute(NEW_TICKET, {"id": str(id)})
        if id % 3 == 0:
            raise fastapi.HTTPException(409)

    @app.get("/search/in_thread")
    async def search_in_thread(q: str):
        return [hit.id for hit in await asyncio.to_thread(store.search, q)]

    @app.get("/search/in_session")
    async def search_in_session(q: str, session: Session):
        hits = await session.run_sync(lambda s: store.using(s.connection()).search(q))
        return [hit.id for hit in hits]

    return app


@pytest.mark.parametrize("route", ["in_thread", "in_session"])
def test_many_requests_at_once_commit_or_roll_back_whole(store, path, route):
    async def main(engine):
        transport = httpx.ASGITransport(tickets_app(engine, store))
        async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:

            async def put_and_find(n):
                put = await client.put(f"/tickets/{n}", params={"body": f"printer word{n}"})
                found = await client.get(f"/search/{route}", params={"q": f"word{n}"})
                return put.status_code, found.json()

            return await asyncio.gather(*map(put_and_find, range(30)))

    assert run(path, main) == [(200, [str(n)]) if n % 3 else (409, []) for n in range(30)]
    assert sorted(store.ids()) == [id for (id,) in query(path, "SELECT id FROM tickets ORDER BY id")]
    assert (store.count("printer"), store.check()) == (20, [])


@pytest.mark.parametrize("busy_timeout", [0, 5], ids=["we wait", "SQLite waits"])
def test_a_task_that_waits_for_the_lock_lets_its_holder_run(store, path, busy_timeout):
    async def main(engine):
        async with engine.connect() as holder, engine.connect() as waiter:
            await holder.run_sync(lambda c: store.using(c).add("first", id="first"))
            waiting = asyncio.create_task(waiter.run_sync(lambda c: store.using(c).add("next", id="next")))
            await asyncio.sleep(0.05)
            assert not waiting.done()
            await holder.rollback()
            await waiting
            await waiter.commit()

    run(path, main, connect_args={"timeout": busy_timeout})
    assert store.ids() == ["next"]


@pytest.mark.parametrize("isolation_level", ["SERIALIZABLE", "AUTOCOMMIT"])
def test_a_write_that_is_cancelled_at_any_point_is_whole_or_absent(store, path, isolation_level):
    async def main(engine):
        for n in range(1000):
            async with engine.connect() as connection:
                driver = (await connection.get_raw_connection()).driver_connection
                loop, countdown = asyncio.get_running_loop(), iter(range(n, -1000, -1))
                task = asyncio.create_task(connection.run_sync(lambda c: store.using(c).add("comet")))
                await driver.set_trace_callback(
                    lambda _, left=countdown, task=task, loop=loop: (
                        next(left) or loop.call_soon_threadsafe(task.cancel)
                    )
                )
                await asyncio.wait([task])
                await driver.set_trace_callback(None)
                await connection.commit()
                assert not driver.in_transaction
            assert store.check() == []
            if not task.cancelled():
                return task.result(), n
        raise AssertionError("the write never ran to its end")

    id, statements = run(path, main, isolation_level=isolation_level)
    assert id in store and statements > 3 and len(store) < statements


@pytest.mark.skipif(sys.version_info < (3, 12), reason="sqlite3 has `autocommit` from 3.12 on")
@pytest.mark.parametrize("autocommit", [False, True])
def test_the_drivers_autocommit_is_followed(store, path, autocommit):
    async def main(engine):
        async with engine.connect() as connection:
            await connection.run_sync(lambda c: store.using(c).add("comet"))

    run(path, main, connect_args={"autocommit": autocommit})
    assert len(store) == autocommit


def test_tasks_take_turns_on_one_connection_in_memory():
    async def main(engine):
        async with engine.connect() as connection:
            store = await connection.run_sync(Store)

        async def add(n):
            async with engine.connect() as connection:
                await connection.run_sync(lambda c: store.using(c).add_many([f"word{n}"] * 2))
                await done.wait()  # Returning the shared connection would roll back another's write.

        done = asyncio.Barrier(8)
        await asyncio.gather(*map(add, range(8)))
        async with engine.connect() as connection:
            return await connection.run_sync(lambda c: (len(store.using(c)), store.using(c).check()))

    assert run(":memory:", main, isolation_level="AUTOCOMMIT") == (16, [])


def test_misuse_of_an_async_connection_is_explained(store, path):
    async def main(engine):
        async with engine.connect() as connection:
            with pytest.raises(InvalidInputError, match="inside run_sync"):
                store.using(connection)
            bound = await connection.run_sync(store.using)
            with pytest.raises(InvalidInputError, match="inside run_sync"):
                bound.search("printer")
        with pytest.raises(StorageError, match="closed"):
            bound.search("printer")

    run(path, main)
